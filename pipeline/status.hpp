#pragma once

#include "pipeline/cluster_choices.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Where a store and its outputs stand, as `osmdex status --json` prints it.
Json store_status(const Store& store);

/// The `region` of a source in that status, as `W,S,E,N`; empty if it has none.
std::string region_text(const Json& source);

struct StatusJob {
    std::string store; ///< may be empty, as may the queue
    std::string queue;
    ClusterChoices cluster;
};

/// The store's status with that of its index and the queue. A part that is not well has an `error`.
Json run_status(const StatusJob& job);

} // namespace osmdex
