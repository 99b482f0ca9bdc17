#pragma once

#include "base/time.hpp"
#include "geometry/shape.hpp"
#include "store/store_reader.hpp"

namespace osmdex {

/// An object before or after a changeset, with the places of its members.
struct Side {
    const Object* object = nullptr;
    /// A way's nodes, or one member's after another. Unknown where a node is missing.
    std::vector<Location> points;
    std::vector<size_t> member_ends;
    bool lacks_way = false; ///< among its members

    Points member_points(size_t index) const {
        const size_t begin = index == 0 ? 0 : member_ends[index - 1];
        return Points(points).subspan(begin, member_ends[index] - begin);
    }
};

enum class Action { create, modify, remove };

constexpr std::string_view name_of(Action action) {
    return std::array<std::string_view, 3>{"create", "modify", "delete"}[static_cast<size_t>(action)];
}

struct Element {
    Action action = Action::create;
    bool indirect = false; ///< only reshaped, through a member
    Side before;           ///< no object for a creation
    Side after;            ///< for a deletion, the deleted version
};

/// What one changeset did, as docs/changesets.md defines it.
struct Changeset {
    uint32_t id = 0;
    /// The objects that it edited, and then those that it reshaped; each by type and id.
    std::vector<Element> elements;
    uint64_t edit_count = 0;
    uint64_t whole_objects = 0;         ///< edited objects that it created, or whose old version is known
    const Object* first_edit = nullptr; ///< null if the store has no edit of it
    Time last_edit_time = 0;
    uint32_t first_commit = 0;
    bool lacks_data = false; ///< an old version or a member is missing, or it began before the store's coverage
    bool reaches_outside = false;
};

/// What a store has of a changeset.
enum class Holding {
    nothing,
    /// Some or all of its edits, or the versions before them, are past the store's retention. What is left would
    /// pass for a smaller changeset.
    pruned,
    edits,
};

Holding holding_of(StoreReader& reader, uint32_t id);

/// Only counts and dates its edits, and leaves the elements out.
Changeset find_changeset_edits(StoreReader& reader, uint32_t id);

/// The result points into what `reader` holds.
Changeset build_changeset(StoreReader& reader, uint32_t id);

} // namespace osmdex
