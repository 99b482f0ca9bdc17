#pragma once

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace osmdex {

using Id = int64_t;

inline constexpr Id lowest_id = std::numeric_limits<Id>::min();

enum class Type : uint8_t { node, way, relation };

inline constexpr std::array all_types{Type::node, Type::way, Type::relation};

constexpr std::string_view name_of(Type type) {
    return std::array<std::string_view, 3>{"node", "way", "relation"}[static_cast<size_t>(type)];
}

std::optional<Type> parse_type(std::string_view name);

/// One value for each of the three types.
template <typename Value>
struct PerType : std::array<Value, all_types.size()> {
    Value& operator[](Type type) { return this->data()[static_cast<size_t>(type)]; }
    constexpr const Value& operator[](Type type) const { return this->data()[static_cast<size_t>(type)]; }
};

/// Names an object, whatever its version.
struct ObjectId {
    Type type = Type::node;
    Id id = 0;

    auto operator<=>(const ObjectId&) const = default;
};

/// As `way/42`.
std::string to_string(ObjectId object);

std::optional<ObjectId> parse_object_id(std::string_view text);

/// Longitude and latitude in OSM's own unit of 1e-7 degrees.
struct Location {
    static constexpr int32_t per_degree = 10'000'000;
    static constexpr int32_t max_x = 180 * per_degree;
    static constexpr int32_t max_y = 90 * per_degree;
    static constexpr int32_t unknown = std::numeric_limits<int32_t>::max();

    int32_t x = unknown;
    int32_t y = unknown;

    /// The nearest location, or an unknown one for a place off the map.
    static Location from_degrees(double lon, double lat);

    bool known() const { return x != unknown; }
    double lon() const { return static_cast<double>(x) / per_degree; }
    double lat() const { return static_cast<double>(y) / per_degree; }

    auto operator<=>(const Location&) const = default;
};

struct Box {
    Location min{Location::max_x, Location::max_y};
    Location max{-Location::max_x, -Location::max_y};

    bool empty() const { return min.x > max.x; }

    void extend(Location point) {
        min = {std::min(min.x, point.x), std::min(min.y, point.y)};
        max = {std::max(max.x, point.x), std::max(max.y, point.y)};
    }

    void extend(const Box& other) {
        if (!other.empty()) {
            extend(other.min);
            extend(other.max);
        }
    }

    bool contains(Location point) const {
        return min.x <= point.x && point.x <= max.x && min.y <= point.y && point.y <= max.y;
    }

    bool intersects(const Box& other) const {
        return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y;
    }

    bool operator==(const Box&) const = default;
};

/// Writes one coordinate in degrees.
struct Degrees {
    enum class Decimals { fewest, seven };

    static constexpr size_t longest = sizeof("-180.1234567");

    int32_t value;
    Decimals decimals = Decimals::fewest;
};

/// Returns the end of the text. `target` must have room for `Degrees::longest` bytes.
char* write_degrees(char* target, Degrees degrees);

inline Text& operator<<(Text& out, Degrees degrees) {
    out.end_at(write_degrees(out.extend(Degrees::longest), degrees));
    return out;
}

struct Tag {
    std::string_view key;
    std::string_view value;

    auto operator<=>(const Tag&) const = default;
};

struct Member {
    Type type = Type::node;
    Id id = 0;
    std::string_view role;

    bool operator==(const Member&) const = default;
};

enum class State : uint8_t {
    visible,
    deleted,
    /// Known only from the coordinates that a parent carries. It gives that parent a shape, and is no object itself.
    implied,
};

/// One version of an object. Its text and lists belong to the ObjectBuffer that holds it.
struct Object {
    Id id = 0;
    Type type = Type::node;
    State state = State::visible;
    /// Its file marks it as changed in an editor, so it is newer than other copies with its version number. The mark
    /// serves only while files are read; a store holds none.
    bool is_modified = false;
    uint32_t version = 0;
    uint32_t timestamp = 0; ///< as the source gave it; 0 where unknown
    uint32_t time = 0;      ///< when it took effect: the timestamp, raised so that it never falls between versions
    uint32_t changeset = 0;
    uint32_t uid = 0;
    uint32_t commit = 0; ///< the store's commit that brought it; 0 for an import
    Location location;   ///< a node's place, or the centre that Overpass gave for a way or relation
    std::string_view user;
    std::span<const Tag> tags;
    std::span<const Id> nodes;
    std::span<const Member> members;

    ObjectId object_id() const { return {type, id}; }
    bool visible() const { return state == State::visible; }

    /// Roughly the memory that its lists and their text take.
    size_t payload_bytes() const { return 2 * tags.size_bytes() + nodes.size_bytes() + members.size_bytes(); }

    std::optional<std::string_view> tag(std::string_view key) const {
        const auto found = std::ranges::find(tags, key, &Tag::key);
        return found == tags.end() ? std::nullopt : std::optional(found->value);
    }
};

/// All known versions of one object, oldest first.
using Versions = std::span<const Object>;

/// Whether the object counts in its own right: a node that never had a tag only shapes others.
inline bool is_entity(Versions versions) {
    return std::ranges::any_of(versions, [](const Object& version) {
        return version.visible() && (version.type != Type::node || !version.tags.empty());
    });
}

/// Calls `visit` with the Versions of each object in a sorted list.
template <typename Visit>
void for_each_object(std::span<const Object> sorted, Visit visit) {
    for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
        for (end = first + 1; end < sorted.size() && sorted[end].object_id() == sorted[first].object_id();) {
            ++end;
        }
        visit(sorted.subspan(first, end - first));
    }
}

/// The same tags, in any order.
bool has_same_tags(const Object& one, const Object& other);

/// The same state, place, tags and members, whatever the metadata.
bool has_same_content(const Object& one, const Object& other);

/// Whether someone deleted the object in OSM. An extract's feed also deletes what has merely left the extract, and such
/// a deletion has no changeset, or no time of its own.
inline bool is_deletion_in_osm(const Object& version) {
    return version.state == State::deleted && version.changeset != 0 && version.time == version.timestamp;
}

/// Whether a store got the version from an editor's file or one written by hand, so that OSM itself never had it.
inline bool is_local_edit(const Object& version) {
    return version.commit > 0 && version.timestamp == 0 && version.changeset == 0;
}

} // namespace osmdex
