#pragma once

#include "osm/object.hpp"
#include <map>
#include <vector>

namespace osmdex {

/// How large a part of an address a place is, by Photon's names.
enum class Layer : uint8_t { house, street, locality, district, city, county, state, country, other };

inline constexpr std::array<std::string_view, 9> layer_names{"house",  "street", "locality", "district", "city",
                                                             "county", "state",  "country",  "other"};

constexpr std::string_view name_of(Layer layer) {
    return layer_names.at(static_cast<size_t>(layer));
}

std::optional<Layer> parse_layer(std::string_view name);

/// In capitals. Nothing unless the text is two letters.
std::optional<std::string> parse_country_code(std::string_view text);

/// The tags that hold names.
using NameTags = std::map<std::string, std::string, std::less<>>;

/// The name to show to someone who reads `language`, which may be empty.
std::string_view shown_name(const NameTags& names, std::string_view language = {});

/// Something that people search for. docs/search.md describes its document.
struct Place {
    ObjectId object;
    uint32_t part = 0; ///< counts the houses on an interpolation line
    std::string key;
    std::string value;
    Layer layer = Layer::other;
    NameTags names;
    double importance = 0;

    /// The first stands for the place. A street has more, along its way.
    std::vector<Location> points;
    Box extent;

    std::string housenumber;
    std::string street;
    std::string postcode;
    std::string country_code;
    std::map<Layer, NameTags> address;
    /// Further names for where it is, by which it can be found too.
    std::vector<std::string> also_in;

    // For a piece of a line that is yet to be joined with the others.
    std::string line_name;
    double length = 0;

    bool operator==(const Place&) const = default;

    /// As `N42`, or `W42.3` on an interpolation line.
    std::string document_id() const;

    /// As in "Zollstrasse 19, 9494 Schaan, Liechtenstein".
    std::string address_line(std::string_view language) const;
};

/// Adds the names that `names` lacks. Where both have a key, the other's value becomes an `alt_name`.
void add_names(NameTags& names, const NameTags& others);

} // namespace osmdex
