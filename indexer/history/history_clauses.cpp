#include "indexer/history/history_clauses.hpp"

#include "base/time.hpp"
#include "filter/stages.hpp"
#include "indexer/queries/clauses.hpp"

#include <numeric>

namespace osmdex {
namespace {

FilterQuery both(const FilterQuery& a, const FilterQuery& b) {
    return {clause::all_of({a.possible, b.possible}), clause::all_of({a.certain, b.certain})};
}

FilterQuery either(const FilterQuery& a, const FilterQuery& b) {
    return {clause::any_of({a.possible, b.possible}), clause::any_of({a.certain, b.certain})};
}

Json undecided(const FilterQuery& query) {
    return query.is_exact() ? clause::nothing() : clause::all_of({query.possible, clause::none_of(query.certain)});
}

size_t count_values(const Json& clause) {
    size_t count = clause.is_structured() ? 0 : 1;
    if (clause.is_structured() && !clause.contains("terms")) {
        for (const Json& inner : clause) {
            count += count_values(inner);
        }
    }
    return std::max<size_t>(count, 1);
}

/// Translates a selector for the `before` or `after` side of the documents, ignoring whether it is negated.
FilterQuery test_side(const Term& selector, const std::string& side) {
    if (const auto* kind = selector.as<Kind>()) {
        return FilterQuery::exact(clause::term(side + ".kind", name_of(*kind)));
    }
    if (const auto* in = selector.as<Term::QuantityIn>()) {
        // The filter rounds a value that is very close to a bound, and the server does not. So a value within a
        // millionth of a bound is a possible match, but not a certain one.
        const auto within = [&](double margin) {
            return clause::range(fmt::format("{}.{}", side, name_of(in->quantity)),
                                 {{"gte", std::max(in->least, 0.0) * (1 - margin)}, {"lte", in->most * (1 + margin)}});
        };
        return is_stored(in->quantity) ? FilterQuery{within(1e-6), within(-1e-6)} : FilterQuery::unknown();
    }
    const DocumentLayout layout{[](Type type) { return clause::term("type", name_of(type)); },
                                [](const std::string&) { return std::string(); }, side + ".tags", "id"};
    return layout.translate(selector);
}

FilterQuery test_signed(const Term& selector, const std::string& side) {
    return selector.negated ? test_side(selector, side).negated() : test_side(selector, side);
}

/// As Filter::may_match.
FilterQuery first_stage(const Filter& filter, const std::string& side) {
    return translate_filter(filter, [&](const Term& selector) {
        if (selector.as<Kind>() != nullptr) {
            Json kinds = Json::array();
            for (const Kind each : all_kinds) {
                if (accepts_kind(selector, each)) {
                    kinds.push_back(name_of(each));
                }
            }
            return FilterQuery::exact(clause::term(side + ".couldBe", kinds));
        }
        return waits_for_second_stage(selector) ? FilterQuery::exact(clause::everything())
                                                : test_signed(selector, side);
    });
}

/// As Filter::matches.
FilterQuery second_stage(const Filter& filter, const std::string& side) {
    return translate_filter(filter, [&](const Term& selector) { return test_signed(selector, side); });
}

/// As Filter::matches_edit with both sides.
FilterQuery second_stage(const Filter& filter) {
    return translate_filter(filter, [&](const Term& selector) {
        const auto join = must_hold_on_both_sides(selector) ? both : either;
        return join(test_signed(selector, "before"), test_signed(selector, "after"));
    });
}

FilterQuery has_side(const std::string& side) {
    return FilterQuery::exact(clause::exists(side + ".kind"));
}

/// The documents that matter between the scope's times at the positions `first` and `last`.
Json documents_between(const Scope& scope, size_t first, size_t last) {
    const Json is_current = clause::none_of(clause::exists("validTo"));
    if (scope.times.empty()) {
        return scope.view == View::snapshots ? is_current : clause::everything();
    }
    const std::string start = format_time(scope.times[first]);
    const std::string end = format_time(scope.times[last]);
    if (scope.view == View::contributions) {
        return clause::range("validFrom", {{"gte", start}, {"lt", end}});
    }
    return clause::all_of(
        {clause::range("validFrom", {{"lte", end}}), clause::none_of(clause::range("validTo", {{"lte", start}}))});
}

} // namespace

Json documents_at(const Scope& scope, size_t index) {
    return documents_between(scope, index, index + (scope.view == View::contributions ? 1 : 0));
}

HistoryClauses::HistoryClauses(const Scope& scope, const std::vector<std::string>& grouped_keys) {
    const Filter& filter = scope.filter;
    const Json in_time = documents_between(scope, 0, scope.times.size() - 1);
    std::vector<Json> doubts;
    const auto add_class = [&](const std::string& side, auto kind, const FilterQuery& query) {
        classes.push_back({side, kind, clause::all_of({query.certain, in_time})});
        doubts.push_back(undecided(query));
        for (const std::string& key : grouped_keys) {
            doubts.push_back(clause::all_of({query.possible, undecided(test_side({Term::TagIs{key, {}}}, side))}));
        }
    };
    if (scope.view == View::snapshots) {
        const FilterQuery matching = both(has_side("after"), second_stage(filter, "after"));
        add_class("after", ItemClass::any, matching);
        candidates = clause::all_of({matching.possible, in_time});
        doubtful = clause::all_of({clause::any_of(doubts), in_time});
    } else {
        const FilterQuery is_edit = FilterQuery::exact(clause::exists("edit.unsettled"));
        const FilterQuery was = both(has_side("before"), first_stage(filter, "before"));
        const FilterQuery is = both(both(is_edit, has_side("after")), first_stage(filter, "after"));
        const bool has_one_stage = first_stage(filter, "after").possible == second_stage(filter, "after").possible &&
                                   first_stage(filter, "after").certain == second_stage(filter, "after").certain;
        const auto and_then = [&](const FilterQuery& first, const FilterQuery& second) {
            return has_one_stage ? first : both(first, second);
        };
        add_class("after", ItemClass::creations, and_then(both(is, was.negated()), second_stage(filter, "after")));
        add_class("before", ItemClass::deletions, and_then(both(was, is.negated()), second_stage(filter, "before")));
        add_class("after", ItemClass::changes, and_then(both(was, is), second_stage(filter)));
        const Json is_unsettled = clause::term("edit.unsettled", true);
        candidates = clause::all_of({either(was, is).possible, clause::any_of({in_time, is_unsettled})});
        doubtful = clause::any_of({clause::all_of({clause::any_of(doubts), in_time}),
                                   clause::all_of({is_unsettled, both(was, is.negated()).possible})});
    }
    // Servers take at most 1,024 clauses in a request, and those for the times need room too. With a larger filter,
    // every entity counts as doubtful, and so is evaluated by osmdex.
    if (count_values(doubtful) > 500) {
        doubtful = clause::everything();
    }
    for (const std::vector<Box>& boxes : scope.confines()) {
        std::vector<Json> near;
        std::ranges::transform(boxes, std::back_inserter(near), [](const Box& box) {
            return clause::all_of({clause::range("bounds.west", {{"lte", box.max.lon()}}),
                                   clause::range("bounds.east", {{"gte", box.min.lon()}}),
                                   clause::range("bounds.south", {{"lte", box.max.lat()}}),
                                   clause::range("bounds.north", {{"gte", box.min.lat()}})});
        });
        candidates = clause::all_of({candidates, clause::any_of(near)});
    }
}

} // namespace osmdex
