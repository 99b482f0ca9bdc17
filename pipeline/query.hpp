#pragma once

#include "indexer/queries/query.hpp"
#include "output/hits.hpp"
#include "pipeline/cluster_choices.hpp"

namespace osmdex {

struct QueryJob {
    Question question;
    bool counts = false;   ///< gives only the number of hits
    bool explains = false; ///< gives the request, and does not run it
    HitFormat format = HitFormat::table;
    std::string title; ///< of a map page
    ClusterChoices cluster;
};

struct QueryResult {
    uint64_t hits = 0;      ///< that were written
    bool truncated = false; ///< the limit left some out
};

/// Asks the cluster, and writes the answer.
QueryResult run_query(QueryJob job, const TextSink& sink);

} // namespace osmdex
