#pragma once

#include "osm/object.hpp"

#include <vector>

/// An object's tags and metadata as members of a JSON object.
namespace osmdex {

enum class Metadata { omit, include };

/// Writes `,"name":["key=value",...]`, or nothing if there are no tags.
void write_tag_list(std::string_view name, std::span<const Tag> tags, Text& out);

/// Writes `"version":1,` and so on for the metadata that the object has, with `prefix` before each name.
void write_metadata(const Object& object, std::string_view prefix, Text& out);

/// Tells which tags repeat an earlier key. OSM forbids that, files have it, and JSON objects cannot.
class RepeatedKeys {
public:
    explicit RepeatedKeys(std::span<const Tag> tags);
    bool at(size_t index) const { return !m_repeats.empty() && m_repeats[index]; }

private:
    std::vector<bool> m_repeats;
};

} // namespace osmdex
