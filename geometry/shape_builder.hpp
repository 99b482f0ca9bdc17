#pragma once

#include "geometry/rings.hpp"
#include "osm/members.hpp"
#include <set>

namespace osmdex {

/// A relation can list one long way again and again. The OSM API allows that, so it must not stop replication: an
/// object with more nodes than this gets no shape, and a warning.
inline constexpr size_t most_nodes_in_shape = 5'000'000;

/// Turns OSM objects into valid shapes. Each thread uses its own, which keeps its buffers between calls.
class ShapeBuilder {
public:
    enum class Routes {
        whole,      ///< a route's ways are joined where they meet, and it includes its routes
        as_members, ///< a route is like any other relation, as history has it
    };

    explicit ShapeBuilder(Routes routes = Routes::whole) : m_routes(routes) {}

    /// The result holds until the next call.
    const Shape& build(const Object& object, Members& members);

private:
    void add_way(const Object& way, Kind kind, Members& members);
    void add_area_relation(const Object& relation, Members& members);
    /// Leaves out the nodes and ways in `taken`.
    void add_members(const Object& relation, Members& members, const std::set<ObjectId>& taken = {});
    void add_route(const Object& route, Members& members);
    void add_point(Location location);

    /// Fills `m_runs` with the way's unbroken runs of located nodes. Returns whether every node is located.
    bool locate(const Object& way, Members& members);

    Routes m_routes;
    Shape m_shape;
    std::vector<Location> m_located;
    std::vector<Points> m_runs;
    size_t m_nodes_seen = 0;
    bool m_has_twins = false; ///< two different nodes in a row have the same location
};

} // namespace osmdex
