#pragma once

#include "history/local_history.hpp"
#include "indexer/bulk_loader.hpp"
#include "indexer/index_load.hpp"
#include "indexer/live_load.hpp"
#include "store/changes.hpp"

/// Writing the history index.
namespace osmdex {

/// Adds it to a load, with every state in `data`. Returns how many there are.
uint64_t fill_history(const Dataset& data, Coverage coverage, IndexLoad& load, const BulkOptions& bulk,
                      Progress& progress);

/// Sends the states that a span of commits added or changed. With `unsure`, an earlier attempt may have got as far
/// as any commit of the span.
void update_history(const Snapshot& snapshot, const CommitSpan& span, bool unsure, Cluster& cluster,
                    const LiveLoad& load, const BulkOptions& bulk);

} // namespace osmdex
