#include "base/log.hpp"
#include "indexer/history/cluster_history.hpp"
#include "indexer/queries/clauses.hpp"

namespace osmdex {
namespace {

/// Servers allow 65,535 buckets in a reply, and 65,536 terms in a list.
constexpr size_t times_per_request = 120;
constexpr size_t buckets_per_request = 50'000;
constexpr size_t most_doubtful = 50'000;

/// Adds the sources of the composite aggregation: the values by which documents are sorted into buckets. A grouping by
/// contribution type needs two, the flags `tagChange` and `geometryChange`.
void add_sources(const Tabulation& tabulation, const ItemClass& items, Json& sources) {
    const std::string author = tabulation.scope.view == View::snapshots ? "" : "edit.";
    const auto by_author = [&](const std::string& name, const char* field) {
        sources.push_back(field_source(name, author + field));
        sources.back()[name]["terms"]["missing_bucket"] = true;
    };
    for (size_t level = 0; const Grouping& grouping : tabulation.groups) {
        const std::string name = std::to_string(level++);
        if (grouping.by == Grouping::user) {
            by_author(name, "uid");
        } else if (grouping.by == Grouping::contribution_type) {
            sources.push_back(field_source("tagChange", "edit.tagChange"));
            sources.push_back(field_source("geometryChange", "edit.geometryChange"));
        } else if (grouping.by == Grouping::tag) {
            const Json script = {
                {"source", "for (tag in doc[params.field]) { if (tag.startsWith(params.start)) return tag; } return "
                           "params.rest;"},
                {"params",
                 {{"field", items.side + ".tags"}, {"start", grouping.key + "="}, {"rest", remainder_group}}}};
            sources.push_back({{name, {{"terms", {{"script", script}}}}}});
        }
    }
    if (tabulation.reducer == Reducer::users || tabulation.reducer == Reducer::changesets) {
        by_author("distinct", tabulation.reducer == Reducer::users ? "uid" : "changeset");
    }
    sources.push_back(field_source("type", "type"));
}

uint32_t id_in(const JsonView& key) {
    return key.IsNull() ? 0 : key.GetUint();
}

/// The groups that a bucket counts for: two, if its contributions have two types.
std::vector<GroupNames> groups_of(const Tabulation& tabulation, const ItemClass& items, const JsonView& key) {
    std::vector<GroupNames> groups(1);
    for (size_t level = 0; const Grouping& grouping : tabulation.groups) {
        const std::string source = grouping.by == Grouping::type ? "type" : std::to_string(level);
        ++level;
        GroupNames names;
        if (grouping.by == Grouping::user) {
            names = {user_group(id_in(key[source.c_str()]))};
        } else if (grouping.by != Grouping::contribution_type) {
            names.emplace_back(text_of(key[source.c_str()]));
        } else if (items.kind != ItemClass::changes) {
            names.emplace_back(
                name_of(items.kind == ItemClass::creations ? ContributionType::creation : ContributionType::deletion));
        } else {
            for (const char* type : {"tagChange", "geometryChange"}) {
                if (key[type].GetBool()) {
                    names.emplace_back(type);
                }
            }
        }
        cross(groups, names.empty() ? GroupNames{remainder_group} : names);
    }
    return groups;
}

} // namespace

void ClusterHistory::aggregate(const Tabulation& tabulation, const ItemClass& items, const Json& query,
                               Totals& totals) const {
    const std::vector<Time> labels = tabulation.scope.labels_in(m_coverage);
    const Deadline deadline(tabulation.scope);
    Json sources;
    add_sources(tabulation, items, sources);
    for (size_t first = 0; first < labels.size(); first += times_per_request) {
        Json times = Json::array();
        for (size_t i = first; i < std::min(labels.size(), first + times_per_request); ++i) {
            times.push_back(documents_at(tabulation.scope, i));
        }
        Json by_time = {{"filters", {{"filters", times}}}};
        if (tabulation.measures()) {
            by_time["aggs"]["sum"]["sum"]["field"] = fmt::format("{}.{}", items.side, name_of(tabulation.quantity));
        }
        Pager pager(*this, query, sources, {{"times", by_time}});
        const size_t page_size = buckets_per_request / (times.size() + 1);
        for (auto page = pager.next(page_size); !page.empty(); page = pager.next(page_size)) {
            deadline.check();
            for (const JsonView& bucket : page) {
                const JsonView* distinct = member_of(bucket["key"], "distinct");
                const auto groups = groups_of(tabulation, items, bucket["key"]);
                for (size_t i = first; const JsonView& at_time : bucket["times"]["buckets"].GetArray()) {
                    const Time label = labels.at(i++);
                    const uint64_t count = at_time["doc_count"].GetUint64();
                    for (const GroupNames& names : std::span(groups).first(count > 0 ? groups.size() : 0)) {
                        Total& total = totals[names][label];
                        total.count += count;
                        total.sum += tabulation.measures() ? at_time["sum"]["value"].GetDouble() : 0;
                        if (distinct != nullptr) {
                            total.ids.insert(id_in(*distinct));
                        }
                    }
                }
            }
            check_result_size(static_cast<double>(totals.size() * labels.size()));
        }
    }
}

std::shared_ptr<const History> ClusterHistory::add_own_totals(const Tabulation& tabulation, Totals& totals) const {
    tabulation.scope.check(m_coverage);
    std::vector<std::string> keys;
    for (const Grouping& grouping : tabulation.groups) {
        if (grouping.by == Grouping::tag) {
            keys.push_back(grouping.key);
        }
    }
    const HistoryClauses clauses(tabulation.scope, keys);
    const bool needs_clipping = !tabulation.scope.areas.empty() || tabulation.groups_by(Grouping::boundary);
    const bool needs_each_value =
        tabulation.reducer == Reducer::quantiles || (tabulation.measures() && !is_stored(tabulation.quantity));
    bool pushes_down = !needs_clipping && !needs_each_value && clauses.doubtful != clause::everything();
    Json doubtful = Json::array();
    if (pushes_down && clauses.doubtful != clause::nothing()) {
        Pager pager(*this, clauses.doubtful, Json::array({field_source("entity", "entity")}));
        for (const JsonView& bucket : pager.next(most_doubtful)) {
            doubtful.push_back(bucket["key"]["entity"].GetInt64());
        }
        pushes_down = doubtful.size() < most_doubtful;
    }

    const auto streamed = std::make_shared<ClusterHistory>(*this);
    if (pushes_down) {
        log::debug("the cluster aggregates; {} entities are streamed", doubtful.size());
        streamed->m_only = doubtful.empty() ? clause::nothing() : clause::term("entity", doubtful);
        for (const ItemClass& items : clauses.classes) {
            aggregate(tabulation, items, clause::all_of({items.certain, clause::none_of(streamed->m_only)}), totals);
        }
    }
    const bool is_all_counted = pushes_down && doubtful.empty();
    return is_all_counted ? nullptr : streamed;
}

} // namespace osmdex
