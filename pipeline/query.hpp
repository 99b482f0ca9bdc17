#pragma once

#include "output/rows.hpp"
#include "pipeline/data_source.hpp"
#include "pipeline/region_choice.hpp"
#include "query/question.hpp"

namespace osmdex {

struct QueryJob {
    DataSource source;
    Question question; ///< without the regions below, which may depend on the source
    std::vector<RegionChoice> intersects;
    std::optional<RegionChoice> within;
    std::optional<RegionChoice> near;

    bool counts = false;   ///< gives only the number of hits
    bool explains = false; ///< gives the request, and does not run it
    /// `type`, `tag:KEY` or `fields.NAME`. A map is coloured by it; any other format gives the number of hits in each
    /// group.
    std::string group_by;
    uint64_t most_groups = 0; ///< 0 for all
    RowOptions rows;

    bool counts_groups() const { return !group_by.empty() && rows.format != RowFormat::html; }
};

struct QueryResult {
    uint64_t hits = 0;      ///< that were written
    bool truncated = false; ///< the limit left some out
};

/// Asks the source, and writes the answer.
QueryResult run_query(const QueryJob& job, const TextSink& sink);

} // namespace osmdex
