#include "indexer/places/place_search.hpp"

#include "geometry/distance.hpp"
#include "indexer/client/search.hpp"
#include "indexer/queries/clauses.hpp"
#include "indexer/queries/name_clauses.hpp"
#include "places/match.hpp"
#include "places/place_document.hpp"
#include <set>

namespace osmdex {
namespace {

Json point_json(Location point) {
    return Json::array({point.lon(), point.lat()});
}

Json kind_clause(const KindTest& test) {
    return clause::all_of({test.key.empty() ? clause::everything() : clause::term("key", test.key),
                           test.value.empty() ? clause::everything() : clause::term("value", test.value)});
}

template <typename Values, typename Make>
Json any_or_all(const Values& values, Make make) {
    std::vector<Json> clauses;
    std::ranges::transform(values, std::back_inserter(clauses), make);
    return clauses.empty() ? clause::everything() : clause::any_of(clauses);
}

/// All that a question asks besides its text.
Json conditions_of(const PlaceQuestion& question) {
    std::vector<Json> all{
        any_or_all(question.boxes,
                   [](const Box& box) {
                       return Json{{"geo_bounding_box",
                                    {{"points",
                                      {{"top", box.max.lat()},
                                       {"left", box.min.lon()},
                                       {"bottom", box.min.lat()},
                                       {"right", box.max.lon()}}}}}};
                   }),
        any_or_all(question.layers, [](Layer layer) { return clause::term("layer", name_of(layer)); }),
        any_or_all(question.country_codes, [](const std::string& code) { return clause::term("countrycode", code); })};
    for (const auto& tests : question.kinds) {
        all.push_back(any_or_all(tests, kind_clause));
    }
    for (const KindTest& test : question.other_than) {
        all.push_back(clause::none_of(kind_clause(test)));
    }
    if (question.at) {
        all.push_back({{"geo_distance", {{"distance", question.radius}, {"points", point_json(*question.at)}}}});
    }
    return clause::all_of(all);
}

/// Builds the request for the places that may match typed text, roughly the best first.
class TextRequest {
public:
    TextRequest(const TypedText& text, Tolerance tolerance)
        : m_text(text), m_words(text.words()), m_tolerance(tolerance) {}

    /// With two typos allowed, one word may also be missing from a place.
    Json query() const {
        // These are too few for a search in `own`; the important places then come first.
        const bool is_first_letters = m_words.size() == 1 && is_short(m_words[0]) && !is_unspaced(m_words[0]);
        Json needed = Json::array();
        Json own = Json::array();
        const auto count = static_cast<double>(m_words.size());
        for (size_t i = 0; i < m_words.size(); ++i) {
            if (m_words.size() == 1 || !is_linking_word(m_words[i])) {
                needed.push_back(clause::any_of(ways_to_have("words", i)));
            }
            if (!is_first_letters) {
                own.push_back(scoring(clause::any_of(ways_to_have("own", i)), 1 / count));
            }
            if (is_number(m_words[i])) {
                own.push_back(scoring(clause::term("own", m_words[i]), 0.5));
            }
        }
        add_whole_names(own);
        const bool needs_own_word = m_tolerance.needs_house_number && !is_first_letters;
        const size_t spared = m_tolerance.typos > 1 && needed.size() > 1 ? 1 : 0;
        const Json has_words = {{"bool", {{"should", needed}, {"minimum_should_match", needed.size() - spared}}}};
        return {{"bool", {{"filter", has_words}, {"should", own}, {"minimum_should_match", needs_own_word ? 1 : 0}}}};
    }

private:
    static bool is_short(const std::string& word) { return letters_of(word).size() <= 2; }

    static Json prefix(const std::string& field, const std::string& start) { return {{"prefix", {{field, start}}}}; }

    Json fuzzy(const std::string& field, const std::string& term, size_t letters) const {
        const int edits = letters > 4 ? m_tolerance.typos : 1;
        return {{"fuzzy",
                 {{field,
                   {{"value", term},
                    {"fuzziness", edits},
                    {"prefix_length", term.starts_with('=') ? 2 : 1},
                    {"rewrite", "constant_score"}}}}}};
    }

    std::vector<Json> ways_to_have(const std::string& field, size_t i) const {
        const std::string& word = m_words[i];
        std::vector<Json> ways = word_clauses(field, m_text, i);
        for (const std::string& kind : kinds_meant(word)) {
            ways[0]["terms"][field].push_back(kind_term(kind));
        }
        if (m_tolerance.completes_last_word && i + 1 == m_words.size() && (field == "words" || !is_short(word))) {
            ways.push_back(prefix(field, word));
        }
        if (m_tolerance.completes_last_word && i + 2 >= m_words.size() && m_words.size() > 1 && field == "words") {
            ways.push_back(prefix(field, joined(std::span(m_words).last(2))));
        }
        if (const size_t letters = letters_of(word).size();
            m_tolerance.typos > 0 && letters > 2 && !is_number(word) && !is_unspaced(word)) {
            ways.push_back(fuzzy(field, word, letters));
        }
        return ways;
    }

    /// A place whose whole name is the text, or its start or end, comes before one that only has those words.
    void add_whole_names(Json& own) const {
        const std::span<const std::string> words(m_words);
        Words parts;
        for (size_t count = 1; count < words.size(); ++count) {
            parts.insert(parts.end(), {whole_term(words.first(count)), whole_term(words.last(count))});
        }
        if (!parts.empty()) {
            own.push_back(scoring({{"terms", {{"own", parts}}}}, 1));
        }
        const std::string whole = whole_term(words);
        own.push_back(scoring(clause::term("own", whole), 1.5));
        if (m_tolerance.completes_last_word && !is_short(joined(words))) {
            own.push_back(scoring(prefix("own", whole), 1));
        }
        if (m_tolerance.typos > 0 && !is_short(joined(words))) {
            own.push_back(scoring(fuzzy("own", whole, 0), 1.5));
        }
    }

    const TypedText& m_text;
    const Words& m_words;
    Tolerance m_tolerance;
};

class PlaceSearch {
public:
    PlaceSearch(Cluster& cluster, const std::vector<IndexNames>& names, const PlaceQuestion& question)
        : m_cluster(cluster), m_question(question) {
        for (const IndexNames& name : names) {
            m_target += (m_target.empty() ? "" : ",") + name.alias(places_suffix);
        }
    }

    std::vector<FoundPlace> run() {
        if (m_question.text.empty()) {
            find_without_text();
        } else {
            find_by_text(TypedText(m_question.text));
        }
        std::ranges::stable_sort(m_found, [](const FoundPlace& one, const FoundPlace& other) {
            return std::tie(other.score, one.place.object, one.place.part) <
                   std::tie(one.score, other.place.object, other.place.part);
        });
        std::set<std::string> seen;
        std::erase_if(m_found, [&](const FoundPlace& found) { return !seen.insert(identity_of(found.place)).second; });
        m_found.resize(std::min(m_found.size(), m_question.limit));
        return std::move(m_found);
    }

private:
    std::string identity_of(const Place& place) const {
        if (m_question.joins_twins && place.key == "highway" && place.address.contains(Layer::city)) {
            return Json{name_of(place.layer),
                        shown_name(place.names),
                        shown_name(place.address.at(Layer::city)),
                        place.address.contains(Layer::county) ? shown_name(place.address.at(Layer::county)) : "",
                        place.address.contains(Layer::state) ? shown_name(place.address.at(Layer::state)) : "",
                        place.country_code}
                .dump();
        }
        return place.document_id();
    }

    void find_without_text() {
        const bool by_distance = m_question.at && m_question.sorts_by_distance;
        Json body = ranked(scoring(clause::everything(), 1), m_question.limit + m_question.limit / 2 + 2);
        if (by_distance) {
            body["query"] = conditions_of(m_question);
            body["sort"] = {{{"_geo_distance", {{"points", point_json(*m_question.at)}}}}};
        }
        for (FoundPlace& found : fetch(body)) {
            found.score = by_distance ? -*found.distance : standing(found);
            m_found.push_back(std::move(found));
        }
    }

    /// It tolerates more only while it has found nothing convincing, as each step costs the server more.
    void find_by_text(const TypedText& text) {
        constexpr double least_explained = 0.5;
        constexpr double convincing_cover = 0.5;
        bool is_convinced = text.words().empty();
        for (int typos = 0; typos <= 2 && !is_convinced; ++typos) {
            const Tolerance tolerance{m_question.is_being_typed, typos, !m_question.suggests_addresses};
            const PlaceMatcher matcher(text, tolerance);
            for (FoundPlace& found :
                 fetch(ranked(TextRequest(text, tolerance).query(), m_question.limit + m_question.limit / 2 + 10))) {
                if (const PlaceMatcher::Match match = matcher.match(found.place);
                    match.explained >= least_explained && has_asked_address(found.place)) {
                    found.score = match.score + standing(found);
                    is_convinced =
                        is_convinced || (match.explained > 0.7 && (typos > 0 || match.covered >= convincing_cover));
                    m_found.push_back(std::move(found));
                }
            }
            is_convinced =
                is_convinced ||
                (typos > 0 && std::ranges::any_of(m_found, [](const FoundPlace& found) { return found.score > 2.5; }));
        }
    }

    bool has_asked_address(const Place& place) const {
        const auto has_number = [&](const Words& number) {
            return joined(number) == joined(words_of(m_question.housenumber));
        };
        const auto has_name = [&](const std::string& name) {
            const TypedText text(name);
            return PlaceMatcher(text, {.completes_last_word = false, .typos = 1}).is_in_address_of(place);
        };
        return std::ranges::all_of(m_question.address_names, has_name) &&
               (m_question.postcode.empty() || place.postcode.empty() || has_name(m_question.postcode)) &&
               (m_question.housenumber.empty() || place.layer != Layer::house ||
                std::ranges::any_of(house_numbers(place), has_number));
    }

    /// What a place scores for its importance and nearness.
    double standing(const FoundPlace& found) const {
        if (!m_question.near) {
            return 0.6 * found.place.importance;
        }
        const double nearness = m_question.near_metres / (m_question.near_metres + *found.distance);
        return 0.6 * std::min(1.0, 2.5 * (1 - m_question.nearness_share)) * found.place.importance +
               0.6 * m_question.nearness_share * nearness;
    }

    Json ranked(const Json& match, size_t size) const {
        Json all = {{"must", match}, {"filter", conditions_of(m_question)}};
        if (m_question.near) {
            all["should"] = {{"distance_feature",
                              {{"field", "points"},
                               {"origin", point_json(*m_question.near)},
                               {"pivot", fmt::format("{:.0f}m", m_question.near_metres)},
                               {"boost", m_question.nearness_share}}}};
        }
        return {{"query", with_importance({{"bool", all}})}, {"size", size}, {"track_total_hits", false}};
    }

    std::vector<FoundPlace> fetch(const Json& body) const {
        const SearchReply reply(m_cluster, m_target, body);
        const auto origin = m_question.at ? m_question.at : m_question.near;
        std::vector<FoundPlace> places;
        for (const JsonView& hit : reply.hits()) {
            FoundPlace& found = places.emplace_back(read_place(hit["_source"]));
            const auto is_wanted = [&](Location point) {
                return m_question.boxes.empty() ||
                       std::ranges::any_of(m_question.boxes, [&](const Box& box) { return box.contains(point); });
            };
            std::ranges::stable_partition(found.place.points, is_wanted);
            found.point = found.place.points[0];
            for (const Location point : origin ? Points(found.place.points) : Points()) {
                Shape shape;
                shape.add(Part::point, {&point, 1});
                if (const double metres = distance_to(shape, *origin);
                    !found.distance || (metres < *found.distance && is_wanted(point))) {
                    found.distance = metres;
                    found.point = point;
                }
            }
        }
        return places;
    }

    Cluster& m_cluster;
    std::string m_target;
    const PlaceQuestion& m_question;
    std::vector<FoundPlace> m_found;
};

} // namespace

std::vector<FoundPlace> search_places(Cluster& cluster, const std::vector<IndexNames>& names,
                                      const PlaceQuestion& question) {
    return PlaceSearch(cluster, names, question).run();
}

} // namespace osmdex
