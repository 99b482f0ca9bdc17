#pragma once

#include "history/times.hpp"
#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/index_load.hpp"
#include "mapping/document_options.hpp"

namespace osmdex {

struct LoadSource {
    const Dataset& data;
    Coverage coverage;
    std::string identity; ///< differs if the data does
};

struct LoadResult {
    PerType<Tally> tallies;
    TagFields fields;
    KeyCounts key_counts;
    uint64_t states = 0; ///< in the history index
};

void log_outline(const IndexNames& names, const Rejection& refusal);

/// Fills a load's indices with the latest state of the data, and checks the server's counts. The caller publishes it.
LoadResult fill_indices(const LoadSource& source, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk);

} // namespace osmdex
