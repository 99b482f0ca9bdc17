#pragma once

#include "history/local_history.hpp"
#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/live_load.hpp"
#include "store/changes.hpp"

/// Writing the history index.
namespace osmdex {

/// Gives `sink` a bulk action for every state in `data`. Returns how many there are.
uint64_t encode_history(const Dataset& data, Coverage coverage, const std::function<void(std::string_view)>& sink);

/// Sends the states that a span of commits added or changed, and deletes those that it removed. With `unsure`, an
/// earlier attempt may have been cut short, so the index may already hold the result of any commit in the span.
void update_history(const Snapshot& snapshot, const CommitSpan& span, bool unsure, Cluster& cluster,
                    const LiveLoad& load, const BulkOptions& bulk);

} // namespace osmdex
