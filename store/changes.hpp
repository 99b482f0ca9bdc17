#pragma once

#include "store/store_reader.hpp"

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

/// The objects whose tags or shapes may differ between the span's two ends or, with `all_unsure`, at any of its
/// commits.
std::vector<ObjectId> affected_by(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure);

/// Runs a list of objects through a pipeline (see run_pipeline): `work(state, reader, object)` on all cores, and
/// `write(state)` after every few, in order.
template <typename State, typename Work, typename Write, typename... Arguments>
void scan_objects(const Snapshot& snapshot, std::span<const ObjectId> objects, Work work, Write write,
                  const Arguments&... arguments) {
    struct Slot {
        explicit Slot(const Arguments&... arguments) : state(arguments...) {}

        State state;
        std::span<const ObjectId> objects;
    };
    const auto read = [&](Slot& slot) {
        // A job has objects of one type. A relation stands for far more work than the others.
        const size_t most = !objects.empty() && objects[0].type == Type::relation ? 4 : 256;
        const auto next = objects.first(std::min(most, objects.size()));
        slot.objects = {next.begin(),
                        std::ranges::find_if(next, [&](ObjectId object) { return object.type != next[0].type; })};
        objects = objects.subspan(slot.objects.size());
        return !slot.objects.empty();
    };
    const auto each = [&](Slot& slot) {
        StoreReader reader(snapshot);
        for (const ObjectId object : slot.objects) {
            reader.trim();
            work(slot.state, reader, object);
        }
    };
    run_pipeline<Slot>(read, each, [&](Slot& slot) { write(slot.state); }, arguments...);
}

} // namespace osmdex
