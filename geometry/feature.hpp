#pragma once

#include "geometry/measures.hpp"

#include <optional>
#include <variant>

namespace osmdex {

/// A value that the user's script has given to a document.
struct Field {
    std::string_view name;
    std::variant<std::string_view, int64_t, double, bool> value = {};
};

/// Writes the value as JSON.
Text& operator<<(Text& out, const Field& field);

/// The NAME in `fields.NAME`, which is how users name a field where they could name a tag.
inline std::optional<std::string_view> field_named_by(std::string_view column) {
    constexpr std::string_view prefix = "fields.";
    return column.starts_with(prefix) ? std::optional(column.substr(prefix.size())) : std::nullopt;
}

/// Where users name a tag, they may also write it as they do for a group: `tag:KEY`.
inline std::string_view key_named_by(std::string_view column) {
    constexpr std::string_view prefix = "tag:";
    return column.substr(column.starts_with(prefix) ? prefix.size() : 0);
}

/// An object as a query finds it. It has its tags and metadata, and no list of members.
struct Feature {
    Object object;
    Shape shape;
    Measures measures;
    Location centroid;
    std::vector<Field> fields;
    std::optional<double> distance; ///< in metres, from the point that was asked about
};

} // namespace osmdex
