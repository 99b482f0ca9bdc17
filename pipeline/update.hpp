#pragma once

#include "changesets/publisher.hpp"
#include "pipeline/cluster_choices.hpp"
#include "pipeline/store_choices.hpp"
#include "replication/followed_feeds.hpp"
#include "replication/follower.hpp"

namespace osmdex {

struct UpdateJob {
    /// In place of a feed: change files or newer extracts, each as `[NAME=]FILE`.
    std::vector<std::string> files;
    bool adds_files = false; ///< they are new sources instead
    std::vector<std::string> dropped_sources;
    FeedChoices feeds;
    std::optional<Duration> interval; ///< if set, it follows the feed until it is cancelled
    bool retry_failed = false;
    bool force = false; ///< lets through what is probably a mistake, such as a shorter retention
    StoreChoices store;
    ClusterChoices cluster;
    PublishOptions publish; ///< its time-out and patience are taken from the cluster's
    std::string queue;
};

/// Called before the first diff. What it returns is kept until the work has ended.
using UpdateWatcher = std::function<std::shared_ptr<void>(const Store&, const Follower&)>;

/// Applies diffs or extracts to a store, and brings its index and its other outputs up to date.
void run_update(UpdateJob job, const UpdateWatcher& watcher = nullptr);

} // namespace osmdex
