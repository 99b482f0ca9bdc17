#pragma once

#include "history/statistics.hpp"
#include "output/rows.hpp"
#include "pipeline/data_source.hpp"

namespace osmdex {

struct StatsJob {
    StatisticsQuestion question; ///< without times, which may depend on the source
    std::string times;           ///< as `--time` spells them; empty for the latest state, or all edits
    /// An object in the data whose latest shape is a further area or, when grouping by those, the one boundary.
    std::optional<ObjectId> area_object;
    RowOptions rows;
};

/// Throws UsageError if the job is wrong whatever the source. Opening files can take long, so call this first.
void check_stats_job(const StatsJob& job);

Statistics run_stats(const StatsJob& job, const History& history);
/// Writes the snapshots or contributions themselves, in the order of ids and then times.
void run_stats_rows(const StatsJob& job, const std::shared_ptr<const History>& history, const TextSink& sink);

} // namespace osmdex
