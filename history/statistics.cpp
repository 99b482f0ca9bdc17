#include "history/statistics.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "geometry/margin.hpp"

#include <cmath>

namespace osmdex {
namespace {

std::string heading_of(const Grouping& grouping) {
    return grouping.by == Grouping::tag ? "tag:" + grouping.key
                                        : std::array{"type", "", "boundary", "contribution-type", "user"}[grouping.by];
}

std::string title_of(const StatisticsQuestion& question) {
    const bool is_snapshots = question.scope.view == View::snapshots;
    const std::string quantity(name_of(question.quantity));
    const std::array<std::string, 6> subjects{is_snapshots ? "objects" : "contributions",
                                              quantity,
                                              "average " + quantity,
                                              question.shares == std::vector{0.5} ? "median " + quantity
                                                                                  : "quantiles of " + quantity,
                                              "users",
                                              "changesets"};
    std::string title = subjects.at(static_cast<size_t>(question.reducer));
    if (!question.scope.filter.is_empty()) {
        title += ": " + question.scope.filter.text();
    }
    return question.ratio ? fmt::format("{}; ratio of {} to it", title, question.ratio->text()) : title;
}

std::string unit_of(const StatisticsQuestion& question) {
    const Quantity quantity = question.quantity;
    const bool is_metres = quantity == Quantity::length || quantity == Quantity::perimeter;
    const std::string unit = !question.measures() ? "" : (quantity == Quantity::area ? "m²" : (is_metres ? "m" : ""));
    return question.density ? std::string(trim(unit + " per km²")) : unit;
}

/// The names of the groups at one level. Types, boundaries and contribution types are known beforehand, so they are
/// listed even without items. Tags and users are listed only if they occur in `totals`.
GroupNames names_at(size_t level, const StatisticsQuestion& question, const std::array<Totals, 2>& totals) {
    GroupNames names;
    bool has_remainder = false;
    const Grouping::By by = question.groups[level].by;
    if (by == Grouping::type) {
        for (const Type type : all_types) {
            if (question.scope.filter.allows(type) || (question.ratio && question.ratio->allows(type))) {
                names.emplace_back(name_of(type));
            }
        }
    } else if (by == Grouping::boundary) {
        for (const auto& [name, region] : question.boundaries) {
            names.push_back(name);
        }
    } else if (by == Grouping::contribution_type) {
        for (const ContributionType type : all_contribution_types) {
            names.emplace_back(name_of(type));
        }
    } else {
        for (const Totals& some : totals) {
            for (const auto& [seen, series] : some) {
                names.push_back(seen[level]);
            }
        }
        sort_unique(names);
        has_remainder = std::erase(names, remainder_group) > 0;
    }
    if (by == Grouping::user) {
        std::ranges::stable_sort(names, {}, &std::string::size);
    }
    if (has_remainder || by == Grouping::tag || by == Grouping::contribution_type) {
        names.emplace_back(remainder_group);
    }
    return names;
}

std::vector<GroupNames> all_combinations(const StatisticsQuestion& question, const std::array<Totals, 2>& totals,
                                         size_t rows_for_each) {
    std::vector<GroupNames> combinations(1);
    for (size_t level = 0; level < question.groups.size(); ++level) {
        const GroupNames names = names_at(level, question, totals);
        check_result_size(static_cast<double>(combinations.size() * names.size()) * static_cast<double>(rows_for_each));
        cross(combinations, names);
    }
    return combinations;
}

double square_kilometres(const StatisticsQuestion& question, const GroupNames& names) {
    const auto level = std::ranges::find(question.groups, Grouping::boundary, &Grouping::by);
    Shape shape = level != question.groups.end()
                      ? question.boundaries.at(names[level - question.groups.begin()]).shape()
                      : question.scope.areas[0].region().shape();
    for (const Zone& area : question.scope.areas) {
        shape = area.region().clip(shape);
    }
    return measure(with_short_edges(shape)).area / 1e6;
}

bool lacks_every_id(Reducer reducer, const Totals& totals) {
    for (const auto& [names, series] : totals) {
        for (const auto& [time, total] : series) {
            if (total.ids.size() > total.ids.count(0)) {
                return false;
            }
        }
    }
    return !totals.empty() && (reducer == Reducer::users || reducer == Reducer::changesets);
}

double value_of(const Total& total, Reducer reducer, double share) {
    switch (reducer) {
    case Reducer::count:
        return static_cast<double>(total.count);
    case Reducer::sum:
        return total.sum;
    case Reducer::average:
        return total.sum / static_cast<double>(total.count);
    case Reducer::quantiles:
        return total.quantiles(share);
    default: // users or changesets; the id 0 means that the data has none, so it is not counted
        return static_cast<double>(total.ids.size() - total.ids.count(0));
    }
}

} // namespace

void check_question(const StatisticsQuestion& question) {
    if (question.density && question.scope.areas.empty() && !question.groups_by(Grouping::boundary)) {
        fail<UsageError>("a density needs an area: give --bbox or --area");
    }
    if (question.density && (question.reducer == Reducer::average || question.reducer == Reducer::quantiles)) {
        fail<UsageError>("only counts and sums have a density");
    }
    if (question.groups_by(Grouping::boundary) && question.boundaries.empty()) {
        fail<UsageError>("grouping by boundary needs them: give --area with a GeoJSON feature for each");
    }
    if (question.groups_by(Grouping::contribution_type) && question.scope.view == View::snapshots) {
        fail<UsageError>("only contributions have a contribution type");
    }
    for (const Grouping& grouping : question.groups) {
        if (std::ranges::count(question.groups, grouping) > 1) {
            fail<UsageError>("the grouping by {} is given twice", heading_of(grouping));
        }
    }
}

Statistics answer(const StatisticsQuestion& question, const History& history) {
    const Coverage coverage = history.coverage();
    check_question(question);
    std::array<Totals, 2> totals{tabulate(history, question)};
    if (lacks_every_id(question.reducer, totals[0])) {
        log::warning("none of these edits has a {} id, as in Geofabrik's public files, so none is counted",
                     question.reducer == Reducer::users ? "user" : "changeset");
    }
    if (question.ratio) {
        Tabulation second = question;
        second.scope.filter = *question.ratio;
        totals[1] = tabulate(history, second);
    }

    Statistics result{title_of(question),
                      unit_of(question),
                      question.ratio.has_value(),
                      question.scope.labels_in(coverage),
                      {},
                      {},
                      {}};
    if (question.scope.view == View::contributions) {
        result.ends = question.scope.times_in(coverage);
        result.ends.erase(result.ends.begin());
    }
    std::ranges::transform(question.groups, std::back_inserter(result.group_headings), heading_of);
    if (question.shares.size() > 1) {
        result.group_headings.emplace_back("quantile");
    }
    const Total no_items;
    for (const GroupNames& names : all_combinations(question, totals, result.times.size() * question.shares.size())) {
        const double divisor = question.density ? square_kilometres(question, names) : 1;
        const auto values_in = [&](Totals& some, double share) {
            std::vector<double> values;
            values.reserve(result.times.size());
            const auto& found = some[names];
            for (const Time time : result.times) {
                values.push_back(value_of(found.contains(time) ? found.at(time) : no_items, question.reducer, share) /
                                 divisor);
            }
            return values;
        };
        for (const double share : question.shares) {
            result.series.push_back({names, values_in(totals[0], share),
                                     question.ratio ? values_in(totals[1], share) : std::vector<double>()});
            if (question.shares.size() > 1) {
                result.series.back().names.push_back(fmt::to_string(share));
            }
        }
    }
    return result;
}

} // namespace osmdex
