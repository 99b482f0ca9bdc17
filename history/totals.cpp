#include "history/totals.hpp"

#include "history/map_reducer.hpp"

namespace osmdex {
namespace {

/// What the reducers and groupings read from an item of either view.
struct Sample {
    explicit Sample(const EntitySnapshot& snapshot)
        : time(snapshot.timestamp), state(snapshot), author{snapshot.entity().changeset, snapshot.entity().uid} {}
    explicit Sample(const Contribution& edit)
        : time(edit.timestamp), state(edit.state()), author{edit.changeset, edit.contributor}, contribution(&edit) {}

    Time time;
    const EntityState& state;
    Authorship author;
    const Contribution* contribution = nullptr;
};

/// One partition's totals.
class Sorter {
public:
    Sorter(const Tabulation& tabulation, const std::vector<Time>& labels)
        : m_tabulation(&tabulation), m_labels(&labels), m_names(tabulation.groups.size()) {}

    void add(const Sample& sample, size_t level = 0) {
        if (level == m_names.size()) {
            return count(sample,
                         totals[m_names][std::upper_bound(m_labels->begin() + 1, m_labels->end(), sample.time)[-1]]);
        }
        const auto under = [&](std::string_view name) {
            m_names[level] = name;
            add(sample, level + 1);
        };
        const Grouping& grouping = m_tabulation->groups[level];
        switch (grouping.by) {
        case Grouping::type:
            return under(name_of(sample.state.entity().type));
        case Grouping::tag: {
            const auto value = sample.state.entity().tag(grouping.key);
            return under(value ? (grouping.key + "=").append(*value) : remainder_group);
        }
        case Grouping::boundary:
            return under(""); // `add_view_totals` fills in the boundary's name afterwards
        case Grouping::user:
            return under(user_group(sample.author.uid));
        case Grouping::contribution_type:
            for (const ContributionType type : all_contribution_types) {
                if (sample.contribution->is(type)) {
                    under(name_of(type));
                }
            }
            if (sample.contribution->types.none()) {
                under(remainder_group);
            }
        }
    }

    Totals totals;

private:
    void count(const Sample& sample, Total& total) const {
        ++total.count;
        const Reducer reducer = m_tabulation->reducer;
        if (reducer == Reducer::quantiles) {
            total.quantiles.add(sample.state.measured()[m_tabulation->quantity]);
        } else if (m_tabulation->measures()) {
            total.sum += sample.state.measured()[m_tabulation->quantity];
        } else if (reducer != Reducer::count) {
            total.ids.insert(reducer == Reducer::users ? sample.author.uid : sample.author.changeset);
        }
    }

    const Tabulation* m_tabulation;
    const std::vector<Time>* m_labels;
    GroupNames m_names;
};

void merge_series(std::map<Time, Total>& series, std::map<Time, Total>& more) {
    for (auto& [time, total] : more) {
        series[time].merge(total);
    }
}

template <typename Item>
void add_view_totals(const std::shared_ptr<const History>& history, const Tabulation& tabulation, Totals& totals) {
    const std::vector<Time> labels = tabulation.scope.labels_in(history->coverage());
    const auto sort = [&](const auto& query) {
        return query.fold([&] { return Sorter(tabulation, labels); },
                          [](Sorter& sorter, const Item& item) { sorter.add(Sample(item)); },
                          [&](Sorter& sorter, Sorter& more) {
                              for (auto& [names, series] : more.totals) {
                                  merge_series(sorter.totals[names], series);
                              }
                              check_result_size(static_cast<double>(sorter.totals.size() * labels.size()));
                          });
    };
    const MapReducer<Item> query(history, tabulation.scope);
    auto zones = tabulation.groups_by(Grouping::boundary) ? sort(query.aggregate_by_geometry(tabulation.boundaries))
                                                          : std::map<std::string, Sorter>{{"", sort(query)}};
    const size_t level =
        std::ranges::find(tabulation.groups, Grouping::boundary, &Grouping::by) - tabulation.groups.begin();
    for (auto& [zone, sorter] : zones) {
        for (auto& [unzoned, series] : sorter.totals) {
            GroupNames names = unzoned;
            if (level < names.size()) {
                names[level] = zone;
            }
            merge_series(totals[names], series);
        }
    }
}

} // namespace

void cross(std::vector<GroupNames>& combinations, const GroupNames& names) {
    for (const GroupNames& start : std::exchange(combinations, {})) {
        for (const std::string& name : names) {
            combinations.emplace_back(start).push_back(name);
        }
    }
}

void Total::merge(Total& other) {
    count += other.count;
    sum += other.sum;
    ids.merge(other.ids);
    quantiles += other.quantiles;
}

Totals tabulate(const History& history, const Tabulation& tabulation) {
    Totals totals;
    if (const auto rest = history.add_own_totals(tabulation, totals)) {
        (tabulation.scope.view == View::snapshots ? add_view_totals<EntitySnapshot>
                                                  : add_view_totals<Contribution>)(rest, tabulation, totals);
    }
    return totals;
}

} // namespace osmdex
