#include "indexer/queries/query.hpp"

#include "base/strings.hpp"
#include "geometry/centroid.hpp"
#include "indexer/client/search.hpp"
#include "indexer/queries/clauses.hpp"
#include "indexer/queries/name_clauses.hpp"
#include "mapping/tag_fields.hpp"
#include "query/hit_sorter.hpp"
#include <unordered_set>

namespace osmdex {

namespace {

Question without_authorship(Question question) {
    question.filter.require_no_authorship();
    return question;
}

void for_each_selector(const Term& term, const std::function<void(const Term&)>& visit) {
    if (const auto* group = term.as<Term::Group>()) {
        std::ranges::for_each(group->terms, [&](const Term& inner) { for_each_selector(inner, visit); });
    } else {
        visit(term);
    }
}

} // namespace

/// Reads hits, and applies what the server could not.
class Query::Hits {
public:
    explicit Hits(const Query& query)
        : m_query(query), m_checks_filter(!query.m_filter.is_exact()),
          m_unconfirmed_fields(query.m_question.fields_read) {}

    /// Null for a hit that is no part of the answer.
    const Feature* read(const JsonView& hit) {
        const Question& question = m_query.m_question;
        const auto [type, id] = object_of(hit);
        require_fields_read(type, member_of(hit, "_source"));
        Feature& feature = m_reader.read({type, id}, hit["_source"]);
        if (m_checks_filter && !question.filter.matches({feature.object, Measured(feature.shape, feature.measures)})) {
            require_fields_checked();
            return nullptr;
        }
        if (question.near) {
            feature.distance = question.near->distance_to(feature.shape);
        }
        return feature.distance.value_or(0) <= question.radius ? &feature : nullptr;
    }

    ObjectId object_of(const JsonView& hit) const {
        return m_query.m_indices.front().object_in(text_of(hit["_index"]), text_of(hit["_id"]));
    }

    /// The same as `read`, but null too for an object that it has returned before.
    const Feature* read_new(const JsonView& hit) {
        const Feature* feature = read(hit);
        return feature != nullptr && is_new(feature->object.object_id()) ? feature : nullptr;
    }

    bool is_new(ObjectId object) { return !m_query.may_repeat() || m_seen[object.type].insert(object.id).second; }
    void forget_seen() { m_seen = {}; }

private:
    /// Throws if the mapping leaves a field that the caller uses out of `_source`. Reading the mapping takes a request
    /// and an extra privilege, so it is done only once a hit turns out to lack such a field.
    void require_fields_read(Type type, const JsonView* source) {
        std::erase_if(m_unconfirmed_fields, [&](const char* field) {
            // Nodes have no measures, such as lengthKm.
            const bool is_expected = type != Type::node || !std::string_view(field).contains("Km");
            const bool is_lacking = is_expected && (source == nullptr || !source->HasMember(field));
            if (is_lacking) {
                m_query.require_stored({field});
            }
            return is_lacking;
        });
    }

    void require_fields_checked() {
        if (!std::exchange(m_has_fields_checked, true)) {
            m_query.require_stored(m_query.m_fields_checked);
        }
    }

    const Query& m_query;
    bool m_checks_filter;
    std::vector<const char*> m_unconfirmed_fields; ///< fields of `fields_read` not yet looked up in the mapping
    bool m_has_fields_checked = false;
    DocumentReader m_reader;
    PerType<std::unordered_set<Id>> m_seen;
};

Query::Query(Cluster& cluster, const std::vector<IndexNames>& names, Question question)
    : m_cluster(cluster), m_question(without_authorship(std::move(question))) {
    if (m_question.near) {
        m_question.fields_read.push_back("shape");
    }
    if (m_question.sort) {
        m_question.fields_read.append_range(std::array{"tags", "lengthKm", "areaKm2"});
    }
    for_each_selector(m_question.filter.root(), [&](const Term& selector) {
        if (selector.key() != nullptr) {
            m_fields_checked.append_range(std::array{"tags", "otherTags"});
        } else if (selector.as<Kind>() != nullptr || selector.as<Term::QuantityIn>() != nullptr) {
            m_fields_checked.append_range(std::array{"lengthKm", "areaKm2", "geometryKind"});
            if (selector.as<Kind>() == nullptr) {
                m_fields_checked.emplace_back("shape");
            }
        }
    });
    // Each name has a mapping of its own, and so a filter of its own.
    std::vector<Json> possible;
    std::vector<Json> certain;
    for (const IndexNames& name : names) {
        m_target += (m_target.empty() ? "" : ",") + name.name();
        const SearchedIndices& indices = m_indices.emplace_back(cluster, name);
        const FilterQuery filter = translate_for(indices);
        const Json within = names.size() > 1 ? indices.of_any_type() : clause::everything();
        possible.push_back(clause::all_of({within, filter.possible}));
        certain.push_back(clause::all_of({within, filter.certain}));
    }
    m_filter = {clause::any_of(possible), clause::any_of(certain)};
}

FilterQuery Query::translate_for(const SearchedIndices& indices) const {
    indices.require_types(m_question.filter);
    const DocumentLayout layout{.of_type = [&](Type type) { return indices.of_type(type); },
                                .field_of_key = [&](const std::string& key) { return indices.field_of_key(key); },
                                .has_field = [&](const std::string& field) { return indices.has_field(field); }};
    bool rests_on_checks = false; // for some selector, the server can confirm no hit by itself
    FilterQuery filter = translate_filter(m_question.filter, [&](const Term& selector) {
        const FilterQuery query = layout.translate(selector);
        rests_on_checks = rests_on_checks || query.certain == clause::nothing();
        return selector.negated ? query.negated() : query;
    });
    // Normally the mapping is checked for the filter's fields only once a hit fails the filter. But a negated selector
    // passes every hit that lacks its field, so no hit might ever fail, and the check has to be made here.
    if (rests_on_checks && !filter.is_exact()) {
        indices.require_stored(m_fields_checked);
    }
    return filter;
}

void Query::require_stored(const std::vector<std::string>& fields) const {
    std::ranges::for_each(m_indices, [&](const SearchedIndices& indices) { indices.require_stored(fields); });
}

void Query::require_searchable(const Json& request) const {
    std::ranges::for_each(m_indices, [&](const SearchedIndices& indices) { indices.require_searchable(request); });
}

Json Query::clauses(const Json& filter, double radius) const {
    std::vector<Json> all{filter};
    for (const Region& region : m_question.intersects) {
        all.push_back(clause::intersects(region));
    }
    if (m_question.within) {
        all.push_back(clause::within(*m_question.within));
    }
    if (const auto& point = m_question.contains) {
        all.insert(all.end(), {clause::intersects({{*point, *point}}), clause::range("areaKm2", {{"gt", 0}}),
                               clause::none_of(clause::term("geometryKind", name_of(Kind::other)))});
    }
    if (m_question.near) {
        all.push_back(clause::intersects(m_question.near->boxes_within(radius)));
    }
    if (!m_question.name) {
        return clause::all_of(all);
    }
    // An index that release 0.1 made has only the words that the server found in the `name*` tags.
    if (!has_field("nameTerms") || !has_field("importance")) {
        const Json name = {{"match", {{"names", {{"query", *m_question.name}, {"operator", "and"}}}}}};
        return {{"bool", {{"must", name}, {"filter", clause::all_of(all)}}}};
    }
    const TypedText text(*m_question.name);
    for (size_t word = 0; word < text.words().size(); ++word) {
        all.push_back(clause::any_of(word_clauses("nameTerms", text, word)));
    }
    const Json is_exact = scoring(clause::term("nameTerms", whole_term(text.words())), 1);
    return with_importance({{"bool",
                             {{"should", is_exact},
                              {"minimum_should_match", 0},
                              {"filter", text.words().empty() ? clause::nothing() : clause::all_of(all)}}}});
}

/// Asks for one hit more than the limit, to learn whether there are more. With `near` it asks for extra hits, because
/// the server can sort only by the distance to the centroid, and not to the shape.
uint64_t Query::first_page_size() const {
    const uint64_t limit = m_question.limit == 0 ? hits_per_page : std::min<uint64_t>(m_question.limit, hits_per_page);
    return std::min<uint64_t>(hits_per_page,
                              m_indices.size() * (m_question.near || m_question.sort ? 2 * limit + 20 : limit + 1));
}

Json Query::request() const {
    Json body = {{"query", clauses(m_filter.possible, m_question.radius)},
                 {"size", first_page_size()},
                 {"track_total_hits", false}};
    if (m_question.sort) {
        const std::string field = field_to_sort_by();
        const Json order = {{"order", m_question.sort->is_descending ? "desc" : "asc"}, {"missing", "_last"}};
        body["sort"] = Json::array({field.empty() ? Json("_doc") : Json::object({{field, order}})});
    } else if (m_question.near) {
        const Location point = centroid(m_question.near->shape());
        body["sort"] = {{{"_geo_distance", {{"centroid", {point.lon(), point.lat()}}}}}};
    } else {
        body["sort"] = Json::array({m_question.contains ? "areaKm2" : (m_question.name ? "_score" : "_doc")});
    }
    return body;
}

Json Query::doubtful() const {
    return clause::none_of(std::isfinite(m_question.radius) ? clause::nothing() : m_filter.certain);
}

Json Query::count_request() const {
    Json body = {{"query", clauses(m_filter.possible, m_question.radius)}, {"size", 0}, {"track_total_hits", true}};
    if (!is_exact()) {
        body["aggs"]["doubtful"]["filter"] = doubtful();
    }
    return body;
}

uint64_t Query::count() {
    const Json body = count_request();
    require_searchable(body);
    if (may_repeat()) {
        return count_distinct();
    }
    const SearchReply reply(m_cluster, m_target, body);
    const uint64_t to_check = is_exact() ? 0 : reply.root()["aggregations"]["doubtful"]["doc_count"].GetUint64();
    uint64_t count = reply.total() - to_check;
    if (Hits hits(*this); to_check > 0) {
        scroll_hits(m_cluster, m_target, {{"query", clause::all_of({body["query"], doubtful()})}},
                    [&](const JsonView& hit) {
                        count += hits.read(hit) != nullptr ? 1 : 0;
                        return true;
                    });
    }
    return count;
}

// A server counts distinct values only roughly, so the ids of all hits are read.
uint64_t Query::count_distinct() {
    const Json all = clauses(m_filter.possible, m_question.radius);
    Hits hits(*this);
    uint64_t count = 0;
    scroll_hits(m_cluster, m_target,
                {{"query", clause::all_of({all, clause::none_of(doubtful())})}, {"_source", false}},
                [&](const JsonView& hit) {
                    count += hits.is_new(hits.object_of(hit)) ? 1 : 0;
                    return true;
                });
    if (!m_filter.is_exact() || m_question.near) {
        scroll_hits(m_cluster, m_target, {{"query", clause::all_of({all, doubtful()})}}, [&](const JsonView& hit) {
            count += hits.read_new(hit) != nullptr ? 1 : 0;
            return true;
        });
    }
    return count;
}

bool Query::run(const Visit& visit) {
    const Json body = request();
    require_searchable(body);
    if (m_question.sort || m_question.near) {
        return m_question.sort ? run_sorted(visit) : run_nearest(visit);
    }
    const uint64_t limit = m_question.most_hits();
    Hits hits(*this);
    uint64_t found = 0;
    const auto take = [&](const JsonView& hit) {
        if (const Feature* feature = hits.read_new(hit); feature != nullptr && ++found <= limit) {
            visit(*feature);
        }
        return found <= limit;
    };
    // A full page has each object at most once for each name, and so more than `limit` different ones.
    if (limit < hits_per_page / m_indices.size()) {
        const SearchReply page(m_cluster, m_target, body);
        const auto passes = [&](const JsonView& hit) { return hits.read(hit) != nullptr; };
        if (page.hits().size() < first_page_size() || m_filter.is_exact() || std::ranges::all_of(page.hits(), passes)) {
            std::ranges::for_each(page.hits(), take);
            return found > limit;
        }
    }
    scroll_hits(m_cluster, m_target, body, take);
    return found > limit;
}

bool Query::has_field(const std::string& field) const {
    return std::ranges::all_of(m_indices, [&](const SearchedIndices& indices) { return indices.has_field(field); });
}

/// Empty if the server cannot bring the first hits first.
std::string Query::field_to_sort_by() const {
    const std::string& key = m_question.sort->key;
    if (key == "@area" && m_question.sort->is_descending) {
        return "areaKm2"; // nodes lack it, and so come last only this way round
    }
    return has_field(number_field(key)) ? number_field(key) : "";
}

bool Query::run_sorted(const Visit& visit) {
    const bool comes_in_order = !field_to_sort_by().empty();
    HitSorter sorter(m_question.sort->is_descending, m_question.most_hits());
    Hits hits(*this);
    bool is_settled = false;
    const auto take = [&](const JsonView& hit) {
        if (const Feature* feature = hits.read_new(hit)) {
            const Rank rank = Rank::of(*feature, m_question.sort->key);
            sorter.add(rank, *feature, [&] { return dump(hit["_source"]); });
            // The server sorts only numbers, and hits of the same rank in an order of its own.
            is_settled = comes_in_order && sorter.is_over_limit() && sorter.last_rank().sort == Rank::number &&
                         rank != sorter.last_rank();
        }
        return !is_settled;
    };
    if (comes_in_order && m_question.most_hits() < hits_per_page) {
        const SearchReply page(m_cluster, m_target, request());
        is_settled = !std::ranges::all_of(page.hits(), take) || page.hits().size() < first_page_size();
    }
    if (!is_settled) {
        sorter = HitSorter(m_question.sort->is_descending, m_question.most_hits());
        hits.forget_seen();
        scroll_hits(m_cluster, m_target, request(), take);
    }
    sorter.read(visit);
    return sorter.is_over_limit();
}

bool Query::run_nearest(const Visit& visit) {
    HitSorter sorter(false, m_question.most_hits());
    Hits hits(*this);
    const auto take = [&](const JsonView& hit) {
        if (const Feature* feature = hits.read_new(hit)) {
            sorter.add({Rank::number, *feature->distance}, *feature, [&] { return dump(hit["_source"]); });
        }
        return true;
    };
    const SearchReply page(m_cluster, m_target, request());
    std::ranges::for_each(page.hits(), take);
    const bool cut_short = sorter.is_over_limit();
    if (page.hits().size() == first_page_size()) {
        // The page is full, so it may lack a shape that is near although its centroid is far, such as a long road.
        // Search again for all within the distance of the last hit wanted, as nothing further away can make the list.
        const double radius = cut_short ? sorter.last_rank().value : m_question.radius;
        sorter = HitSorter(false, m_question.most_hits());
        hits.forget_seen();
        scroll_hits(m_cluster, m_target, {{"query", clauses(m_filter.possible, radius)}}, take);
    }
    sorter.read(visit);
    return cut_short || sorter.is_over_limit();
}

} // namespace osmdex
