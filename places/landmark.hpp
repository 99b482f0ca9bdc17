#pragma once

#include "geometry/indexed_area.hpp"
#include "places/place.hpp"
#include <memory>

namespace osmdex {

/// A town, a boundary or the like, which gives the places in or near it a part of their address.
struct Landmark {
    /// All of it that an address can depend on, but for the outline.
    struct Facts {
        int level = 0;     ///< of an administrative boundary
        std::string place; ///< its `place` tag, or that of the node at its centre
        Layer layer = Layer::other;
        NameTags names; ///< in the languages of addresses
        std::string country_code;
        std::string postcode;
        Location point;           ///< of a node
        double reach = 0;         ///< the metres around a node that count as its own
        std::optional<Id> centre; ///< the member that stands for a relation
        std::string wikidata;

        bool operator==(const Facts&) const = default;
    };

    ObjectId object;
    Facts facts;
    std::optional<IndexedArea> outline; ///< an area has none if the extract's edge has cut it
    std::vector<Box> boxes;             ///< around all that is in it, or within its reach

    std::string plain_name;            ///< as names are compared
    std::optional<NameTags> own_names; ///< all names of its own place; nothing if the import leaves that out

    bool is_node() const { return object.type == Type::node; }
    bool contains(Location point) const { return outline && outline->contains(point); }

    /// Whether it is an area so small that the nodes in it can be compared with it by name.
    bool is_local_area() const {
        return outline && (facts.level >= 7 || facts.level == 0) && facts.layer <= Layer::city;
    }

    /// Whether it is the border of a municipality or of something larger.
    bool stops_nodes() const { return facts.level > 0 && facts.level <= 8; }

    /// Whether this area and the node are one place.
    bool is_outline_of(const Landmark& node) const;

    /// For a node, how far away a point is; the less, the likelier it belongs there. Infinite beyond its reach.
    double remoteness(Location point) const;
};

using LandmarkPtr = std::shared_ptr<const Landmark>;

/// The layer of a value of `place`, or of an administrative level. `other` for one that is no part of addresses.
Layer layer_of_place(std::string_view value);
Layer layer_of_level(int admin_level);

/// The metres around a node with that value of `place` that count as its own.
double reach_of_place(std::string_view value);
inline constexpr double furthest_reach = 15'000;

/// Besides the local names, addresses are kept in these languages.
inline constexpr std::array<std::string_view, 4> address_languages{"de", "en", "fr", "it"};

} // namespace osmdex
