#pragma once

#include "history/times.hpp"
#include "indexer/bulk_loader.hpp"
#include "indexer/index_load.hpp"
#include "pipeline/documents.hpp"

namespace osmdex {

struct LoadResult {
    PerType<Tally> tallies;
    TagFields fields;
    KeyCounts key_counts;
    uint64_t states = 0; ///< in the history index
};

void log_outline(const IndexNames& names, const Rejection& refusal);

/// Fills a load's indices with the latest state of `data`, and checks the server's counts. The caller publishes it.
LoadResult fill_indices(const Dataset& data, Coverage coverage, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk, Progress& progress);

} // namespace osmdex
