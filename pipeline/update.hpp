#pragma once

#include "changesets/publisher.hpp"
#include "pipeline/cluster_choices.hpp"
#include "pipeline/store_choices.hpp"
#include "replication/follower.hpp"

namespace osmdex {

struct UpdateJob {
    std::vector<std::string> files; ///< change files, in place of a feed
    std::string source;             ///< the feed; empty for the last one used
    std::optional<int64_t> after_sequence;
    std::optional<Duration> interval; ///< if set, it follows the feed until it is cancelled
    bool retry_failed = false;
    bool force = false; ///< lets the retention be shortened
    StoreChoices store;
    ClusterChoices cluster;
    PublishOptions publish; ///< its time-out and patience are taken from the cluster's
    std::string queue;
};

/// Called before the first diff. What it returns is kept until the work has ended.
using UpdateWatcher = std::function<std::shared_ptr<void>(const Store&, const Follower&)>;

/// Applies diffs to a store, and brings its index and its other outputs up to date.
void run_update(UpdateJob job, const UpdateWatcher& watcher = nullptr);

} // namespace osmdex
