#pragma once

#include "changesets/publisher.hpp"
#include "output/rows.hpp"
#include "store/sources.hpp"

namespace osmdex {

enum class ChangesetFormat { json, adiff, html };

struct ChangesetRange {
    uint32_t first = 0;
    uint32_t last = 0;
};

struct ChangesetJob {
    std::string store;
    std::vector<ChangesetRange> ranges;
    std::optional<ForSource<int64_t>> sequence; ///< adds the changesets of this diff
    PublishOptions publish;
    ChangesetFormat format = ChangesetFormat::json;
};

/// Publishes the changesets if the job says where, and otherwise writes them to `sink`. If the store lacks some, it
/// does the others first, and then throws.
void run_changeset(const ChangesetJob& job, const TextSink& sink);

struct WorkerJob {
    std::string store;
    std::string queue;
    PublishOptions publish;
    bool drains = false; ///< it ends once the queue is empty, and not only when it is cancelled
};

/// Publishes the changesets of the diffs in a queue.
void run_worker(const WorkerJob& job);

} // namespace osmdex
