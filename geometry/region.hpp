#pragma once

#include "base/json.hpp"
#include "geometry/shape.hpp"

#include <memory>

namespace osmdex {

/// A part of the map that a user gives: a box, or any GeoJSON. Its border counts as inside. Each thread uses its own
/// copy.
class Region {
public:
    explicit Region(Shape shape);
    Region(const Region& other);
    Region& operator=(const Region& other);
    ~Region();

    /// From `W,S,E,N`. It crosses the antimeridian if W is east of E. Throws UsageError.
    static Region from_box(std::string_view text);

    /// As `read_geojson_shape` reads it. `source` names it in errors.
    static Region from_geojson(const Json& geojson, std::string_view source);

    const Shape& shape() const { return m_shape; }
    const Box& box() const { return m_box; }

    /// The box around each of its points, lines and polygons.
    std::vector<Box> boxes() const;

    /// Whether it is nothing but those boxes.
    bool is_boxes() const;

    bool is_area() const { return std::ranges::all_of(m_shape.parts, &Part::is_ring); }

    /// Throws UsageError if it has lines or points, which have no inside. `source` names it.
    void require_area(std::string_view source) const;

    bool contains(Location point) const;
    bool intersects(const Shape& shape) const;
    bool covers(const Shape& shape) const;

    /// The part of `shape` that lies inside, which may be empty. A line that touches the border leaves a point there.
    /// A polygon that only touches it, as a neighbouring district does, leaves nothing; nor does its outline.
    Shape clip(const Shape& shape) const;

private:
    struct Prepared;
    const Prepared& prepared() const;
    bool covers_box(const Box& box) const { return m_is_box && m_box.contains(box.min) && m_box.contains(box.max); }

    Shape m_shape;
    Box m_box;
    bool m_is_box = false;
    mutable std::unique_ptr<Prepared> m_prepared;
};

} // namespace osmdex
