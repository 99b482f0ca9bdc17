#include "store/changes.hpp"

#include "base/algorithms.hpp"
#include "base/context.hpp"
#include "base/error.hpp"

namespace osmdex {

std::optional<CommitSpan> CommitSpan::following(const Snapshot& snapshot, uint32_t cursor) {
    CommitSpan span{cursor, cursor, {}};
    while (span.last < snapshot.state().commit && span.touched.size() < memory_budget().objects_per_span()) {
        const auto commit = Commit::read(snapshot, span.last + 1);
        if (!commit) {
            fail("the store has pruned commit {}, which an output still needs", span.last + 1);
        }
        span.touched.append_range(commit->touched);
        span.changesets.append_range(commit->changesets);
        span.last = commit->number;
    }
    sort_unique(span.touched);
    sort_unique(span.changesets);
    return span.last > cursor ? std::optional(std::move(span)) : std::nullopt;
}

std::vector<ObjectId> affected_by(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure) {
    std::vector<ObjectId> reshaping;
    const auto check = [&](std::vector<ObjectId>& found, ObjectReader& reader, ObjectId object) {
        const auto location = [&](uint32_t commit) { return reader.location(object.id, {commit}); };
        if (object.type != Type::node || all_unsure || location(span.after) != location(span.last)) {
            found.push_back(object);
        }
    };
    scan_objects<std::vector<ObjectId>>(snapshot, span.touched, check,
                                        [&](auto& found) { reshaping.append_range(std::exchange(found, {})); });
    std::vector<ObjectId> affected = StoreReader(snapshot).with_parents(std::move(reshaping));
    affected.append_range(find_super_relations(snapshot, affected)); // some may be relations of routes
    affected.append_range(span.touched);
    sort_unique(affected);
    return affected;
}

} // namespace osmdex
