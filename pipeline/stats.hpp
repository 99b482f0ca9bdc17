#pragma once

#include "history/statistics.hpp"
#include "output/feature.hpp"
#include "pipeline/cluster_choices.hpp"

namespace osmdex {

/// Where the history comes from: the files if there are any, or else the store if there is one, or else the cluster.
struct HistorySource {
    std::vector<std::string> files;
    std::string store;
    ClusterChoices cluster;

    std::shared_ptr<const History> open() const;
};

struct StatsJob {
    StatisticsQuestion question; ///< without times, which may depend on the source
    std::string times;           ///< as `--time` spells them; empty for the latest state, or all edits
};

/// Throws UsageError if the job is wrong whatever the source. Opening files can take long, so call this first.
void check_stats_job(const StatsJob& job);

Statistics run_stats(const StatsJob& job, const History& history);
/// Writes the snapshots or contributions themselves as a feature collection, in the order of ids and then times.
void run_stats_rows(const StatsJob& job, const std::shared_ptr<const History>& history, const TextSink& sink);

} // namespace osmdex
