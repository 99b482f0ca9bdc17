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

} // namespace osmdex
