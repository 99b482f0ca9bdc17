#pragma once

#include "history/totals.hpp"

namespace osmdex {

struct StatisticsQuestion : Tabulation {
    std::vector<double> shares = {0.5}; ///< the quantiles wanted; several add a last level of groups
    bool density = false;               ///< per square kilometre of the area or boundary
    std::optional<Filter> ratio;        ///< the same question with this filter gives a second value
};

/// The figures for every time and every combination of groups.
struct Statistics {
    struct Series {
        GroupNames names;
        std::vector<double> values;
        std::vector<double> second_values; ///< for a ratio

        double ratio(size_t time) const { return second_values[time] / values[time]; }
    };

    std::string title;
    std::string unit; ///< empty for a number of things
    bool has_ratio = false;
    std::vector<Time> times;
    std::vector<Time> ends; ///< of the intervals that begin at `times`; none for snapshots
    std::vector<std::string> group_headings;
    std::vector<Series> series;
};

/// Throws UsageError if its parts do not fit together.
void check_question(const StatisticsQuestion& question);

Statistics answer(const StatisticsQuestion& question, const History& history);

} // namespace osmdex
