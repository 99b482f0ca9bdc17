#pragma once

#include "history/times.hpp"
#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/index_load.hpp"
#include "mapping/document_renderer.hpp"

namespace osmdex {

struct LoadSource {
    const Dataset& data;
    Coverage coverage;
    std::string identity; ///< differs if the data does
    Time time = 0;        ///< how current it is
};

struct LoadResult {
    PerType<Tally> tallies;
    TagFields fields;
    KeyCounts key_counts;
    uint64_t states = 0; ///< in the history index
    uint64_t places = 0;
};

/// The document to send for one whose shape the server has refused, as BulkLoader::Listener wants it.
std::string mend_shape(const Rejection& refusal, const IndexNames& names, const Dataset& data, Moment moment,
                       DocumentRenderer renderer);

/// Fills a load's indices with the latest state of the data, and checks the server's counts. The caller publishes it.
LoadResult fill_indices(const LoadSource& source, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk);

} // namespace osmdex
