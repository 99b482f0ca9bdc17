#pragma once

#include "osm/object_cache.hpp"
#include "store/store.hpp"

namespace osmdex {

/// What a run of commits touched.
struct CommitSpan {
    uint32_t after = 0;
    uint32_t last = 0;
    std::vector<ObjectId> touched;
    std::vector<uint32_t> changesets = {};

    /// The commits after `cursor`, or as many of them as fit the memory budget. Nothing if there are none.
    static std::optional<CommitSpan> following(const Snapshot& snapshot, uint32_t cursor);
};

/// `members`, with the ways and relations that may use them, and those ways' relations. Sorted.
std::vector<ObjectId> with_parents(const Snapshot& snapshot, std::vector<ObjectId> members);

/// Runs a list of objects through a pipeline (see run_pipeline): `work(state, finder, object)` on all cores, and
/// `write(state)` after every few, in order.
template <typename State, typename Work, typename Write, typename... Arguments>
void scan_objects(ObjectCache& cache, std::span<const ObjectId> objects, Work work, Write write,
                  const Arguments&... arguments) {
    struct Slot {
        explicit Slot(const Arguments&... arguments) : state(arguments...) {}

        State state;
        std::span<const ObjectId> objects;
    };
    const auto read = [&](Slot& slot) {
        const size_t count = !objects.empty() && objects[0].type == Type::relation ? 4 : 256;
        slot.objects = objects.first(std::min(count, objects.size()));
        slot.objects = {slot.objects.begin(),
                        std::ranges::find_if(slot.objects, [&](ObjectId o) { return o.type != objects[0].type; })};
        objects = objects.subspan(slot.objects.size());
        return !slot.objects.empty();
    };
    const auto each = [&](Slot& slot) {
        ObjectFinder finder(cache);
        for (const ObjectId object : slot.objects) {
            finder.trim();
            work(slot.state, finder, object);
        }
    };
    run_pipeline<Slot>(
        read, each, [&](Slot& slot) { write(slot.state); }, arguments...);
}

} // namespace osmdex
