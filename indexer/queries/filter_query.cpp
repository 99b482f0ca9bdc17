#include "indexer/queries/filter_query.hpp"

#include "indexer/queries/clauses.hpp"

#include "mapping/tag_fields.hpp"
#include <boost/algorithm/string/replace.hpp>

namespace osmdex {
namespace {

using clause::all_of;
using clause::any_of;
using clause::none_of;

/// Servers take 1,024 clauses, nested 20 deep, and 65,536 terms in a list. Elasticsearch takes 10,000 in an `ids`
/// query.
constexpr int most_selectors = 60;
constexpr int deepest_groups = 10;
constexpr int64_t most_ids_listed = 10'000;

FilterQuery translate_term(const Term& term, const std::function<FilterQuery(const Term&)>& selector, int depth,
                           int& selectors) {
    const auto* group = term.as<Term::Group>();
    if (group == nullptr || depth > deepest_groups) {
        return group == nullptr && ++selectors <= most_selectors ? selector(term) : FilterQuery::unknown();
    }
    std::vector<Json> possible;
    std::vector<Json> certain;
    for (const Term& inner : group->terms) {
        FilterQuery query = translate_term(inner, selector, depth + 1, selectors);
        possible.push_back(std::move(query.possible));
        certain.push_back(std::move(query.certain));
    }
    const auto join = group->needs_all ? all_of : any_of;
    return {join(possible), join(certain)};
}

/// Looks for a tag in its own field and in the list of `key=value` entries. An entry with a second `=` is only a
/// possible match, because `a=b=c` may be the key `a` or the key `a=b`.
FilterQuery translate_tag(const Term::TagIs& test, const DocumentLayout& layout) {
    const std::string field = layout.field_of_key(test.key);
    const Json in_field = field.empty()
                              ? clause::nothing()
                              : (test.values.empty() ? clause::exists(field) : clause::term(field, test.values));
    Json listed;
    Json doubtful = clause::nothing();
    if (test.values.empty()) {
        std::string literal = test.key;
        for (const char* special : {"\\", "*", "?"}) {
            boost::replace_all(literal, special, std::string("\\") + special);
        }
        listed = {{"prefix", {{layout.tag_list, test.key + "="}}}};
        doubtful =
            test.key.contains('=') ? clause::everything() : Json{{"wildcard", {{layout.tag_list, literal + "=*=*"}}}};
    } else {
        std::vector<std::string> pairs;
        for (const std::string& value : test.values) {
            if (std::ranges::count(pairs.emplace_back(test.key + "=" + value), '=') > 1) {
                doubtful = clause::everything();
            }
        }
        listed = clause::term(layout.tag_list, pairs);
    }
    return {any_of({in_field, listed}), any_of({in_field, all_of({listed, none_of(doubtful)})})};
}

FilterQuery translate_ids(const Term::NumberIn& test, const std::string& field) {
    if (!field.empty() && test.ranges.size() == 1) {
        return FilterQuery::exact(
            clause::range(field, {{"gte", test.ranges[0].first}, {"lte", test.ranges[0].second}}));
    }
    std::vector<std::string> ids;
    for (const auto& [first, last] : test.ranges) {
        if (first < 0 || last - first >= most_ids_listed - std::ssize(ids)) {
            return FilterQuery::unknown();
        }
        for (int64_t step = 0; step <= last - first; ++step) {
            ids.push_back(std::to_string(first + step));
        }
    }
    return FilterQuery::exact(field.empty() ? Json{{"ids", {{"values", ids}}}} : clause::term(field, ids));
}

FilterQuery translate_quantity(const Term::QuantityIn& test) {
    const bool allows_zero = test.least <= 0 && test.most >= 0;
    const auto in_range = [&](const std::string& field, double unit) {
        const Json stored = clause::range(field, {{"gte", std::max(test.least, 0.0) / unit * (1 - bound_tolerance)},
                                                  {"lte", test.most / unit * (1 + bound_tolerance)}});
        return allows_zero ? any_of({stored, none_of(clause::exists(field))}) : stored;
    };
    if (test.quantity == Quantity::area) {
        return FilterQuery::exact(in_range("areaKm2", 1e6));
    }
    if (test.quantity != Quantity::length && test.quantity != Quantity::perimeter) {
        return FilterQuery::unknown();
    }
    // `lengthKm` holds length plus perimeter. It is the perimeter if the document has an area, and otherwise the
    // length. Only a relation or a broken way can have both, and those (`mixed`) are left for the filter to check.
    const Json has_area = clause::range("areaKm2", {{"gt", 0}});
    const Json measured = test.quantity == Quantity::length ? none_of(has_area) : has_area;
    const Json plain =
        any_of({all_of({measured, in_range("lengthKm", 1e3)}), allows_zero ? none_of(measured) : clause::nothing()});
    const Json mixed = all_of({has_area, clause::exists("geometryKind")});
    return {any_of({plain, mixed}), all_of({plain, none_of(mixed)})};
}

} // namespace

FilterQuery FilterQuery::unknown() {
    return {clause::everything(), clause::nothing()};
}

FilterQuery FilterQuery::negated() const {
    return {none_of(certain), none_of(possible)};
}

FilterQuery translate_filter(const Filter& filter, const std::function<FilterQuery(const Term&)>& selector) {
    int selectors = 0;
    return translate_term(filter.root(), selector, 0, selectors);
}

FilterQuery DocumentLayout::translate(const Term& selector) const {
    if (const auto* is = selector.as<Term::TagIs>()) {
        return translate_tag(*is, *this);
    }
    if (const auto* test = selector.as<Term::TagCompares>(); test != nullptr && has_field(number_field(test->key))) {
        const char* relation = std::array{"gt", "gte", "lt", "lte"}.at(test->relation);
        return FilterQuery::exact(clause::range(number_field(test->key), {{relation, test->bound}}));
    }
    if (const auto* test = selector.as<Term::TagHasItem>(); test != nullptr && has_field(items_field(test->key))) {
        // A key that an object has twice is in the list of other tags the second time.
        const Json in_field = clause::term(items_field(test->key), test->item);
        return {any_of({in_field, {{"prefix", {{tag_list, test->key + "="}}}}}), in_field};
    }
    if (const std::string* key = selector.key()) {
        return {translate_tag({*key, {}}, *this).possible, clause::nothing()};
    }
    if (const auto* type = selector.as<Type>()) {
        return FilterQuery::exact(of_type(*type));
    }
    if (const auto* kind = selector.as<Kind>()) {
        return FilterQuery::exact(kind_clause(*kind, *this));
    }
    if (const auto* in = selector.as<Term::NumberIn>()) {
        return translate_ids(*in, in->subject == Term::NumberIn::id
                                      ? id_field
                                      : (in->subject == Term::NumberIn::changeset ? "edit.changeset" : "edit.uid"));
    }
    return translate_quantity(*selector.as<Term::QuantityIn>());
}

Json kind_clause(Kind kind, const DocumentLayout& layout) {
    Json named = clause::term("geometryKind", name_of(kind));
    if (kind == Kind::point || kind == Kind::other) {
        return kind == Kind::point ? layout.of_type(Type::node) : named;
    }
    const Json measured = clause::range("areaKm2", {{kind == Kind::polygon ? "gt" : "lte", 0}});
    return any_of({named, all_of({measured, none_of(clause::exists("geometryKind"))})});
}

} // namespace osmdex
