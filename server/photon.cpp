#include "server/photon.hpp"

#include "base/strings.hpp"
#include "geometry/geojson.hpp"
#include "geometry/region.hpp"
#include <cmath>
#include <set>

namespace osmdex {
namespace {

/// A request's parameters. Each must be asked for, so that one which nothing uses can be refused.
class Parameters {
public:
    explicit Parameters(const WebRequest& request) : m_request(request) {}

    std::vector<std::string> all(const std::string& name) {
        m_known.insert(name);
        std::vector<std::string> values;
        for (auto [one, end] = m_request.parameters.equal_range(name); one != end; ++one) {
            if (!is_utf8(one->second)) {
                fail<UsageError>("the parameter '{}' is not UTF-8", name);
            }
            if (!trim(one->second).empty()) {
                values.emplace_back(trim(one->second));
            }
        }
        return values;
    }

    /// Empty if it is missing.
    std::string text(const std::string& name) {
        const auto values = all(name);
        if (values.size() > 1) {
            fail<UsageError>("the parameter '{}' is given more than once", name);
        }
        return values.empty() ? "" : values[0];
    }

    std::optional<double> number(const std::string& name) {
        const std::string value = text(name);
        const auto parsed = parse_number<double>(value);
        if (!value.empty() && !(parsed && std::isfinite(*parsed))) {
            fail<UsageError>("the parameter '{}' must be a number", name);
        }
        return parsed;
    }

    bool flag(const std::string& name, bool otherwise = false) {
        const std::string value = lower_case(text(name));
        return value.empty() ? otherwise : value == "1" || value == "yes" || value == "true";
    }

    std::optional<Location> point() {
        const auto lon = number("lon");
        const auto lat = number("lat");
        const Location point = lon && lat ? Location::from_degrees(*lon, *lat) : Location();
        if ((lon || lat) && !point.known()) {
            fail<UsageError>("give both 'lat', from -90 to 90, and 'lon', from -180 to 180");
        }
        return point.known() ? std::optional(point) : std::nullopt;
    }

    /// Empty for the local names.
    std::string language() {
        const std::string asked = text("lang");
        const std::string& accepted = m_request.accept_language;
        return asked.empty() ? std::string(trim(accepted.substr(0, accepted.find_first_of(",;")))) : asked;
    }

    void refuse_unknown() const {
        for (const auto& [name, value] : m_request.parameters) {
            if (!m_known.contains(name)) {
                fail<UsageError>("unknown query parameter '{:.100}'; allowed are: {}", name, fmt::join(m_known, ", "));
            }
        }
    }

private:
    const WebRequest& m_request;
    std::set<std::string> m_known;
};

/// From `osm.KEY.VALUE` or `osm.KEY`.
KindTest category_test(std::string_view category) {
    const auto parts = split(category, '.');
    if (parts.size() < 2 || parts.size() > 3 || parts[0] != "osm" || std::ranges::contains(parts, "")) {
        fail<UsageError>("'{:.100}' is not a category such as osm.amenity.cafe", category);
    }
    return {std::string(parts[1]), parts.size() == 3 ? std::string(parts[2]) : ""};
}

void read_kinds(Parameters& parameters, PlaceQuestion& question) {
    constexpr size_t most_tests = 200;
    std::vector<KindTest> selected;
    for (const std::string& tag : parameters.all("osm_tag")) {
        const size_t colon = std::min(tag.find(':'), tag.size());
        KindTest test{tag.substr(0, colon), tag.substr(std::min(colon + 1, tag.size()))};
        const bool rejects_key = test.key.starts_with('!');
        const bool rejects_value = test.value.starts_with('!');
        test = {test.key.substr(rejects_key ? 1 : 0), test.value.substr(rejects_value ? 1 : 0)};
        if (test.key.empty() && test.value.empty()) {
            fail<UsageError>("'osm_tag' must be such as amenity:cafe, amenity, :cafe or !amenity");
        }
        if (rejects_value && !rejects_key && !test.key.empty()) {
            selected.push_back({test.key, ""}); // k:!v is that key with any other value
        }
        (rejects_key || rejects_value ? question.other_than : selected).push_back(test);
    }
    question.kinds.push_back(selected);
    for (const std::string& list : parameters.all("include")) {
        std::ranges::transform(split(list, ','), std::back_inserter(question.kinds.emplace_back()), category_test);
    }
    // Those of one list must all hold for a place to be left out, and a place has only one tag.
    for (const std::string& list : parameters.all("exclude")) {
        if (list.contains(',')) {
            fail<UsageError>("a place has one category, so repeat 'exclude' for each");
        }
        question.other_than.push_back(category_test(list));
    }
    if (std::ranges::fold_left(question.kinds, question.other_than.size(),
                               [](size_t sum, const auto& tests) { return sum + tests.size(); }) > most_tests) {
        fail<UsageError>("there are more than {} tags and categories", most_tests);
    }
}

PlaceQuestion read_common(Parameters& parameters, double default_limit) {
    PlaceQuestion question;
    question.limit = static_cast<size_t>(std::clamp(parameters.number("limit").value_or(default_limit), 1.0, 50.0));
    question.joins_twins = parameters.flag("dedupe", true);
    for (const std::string& name : parameters.all("layer")) {
        const auto layer = parse_layer(name);
        if (!layer) {
            fail<UsageError>("'{:.100}' is not a layer; there are: {}", name, fmt::join(layer_names, ", "));
        }
        question.layers.push_back(*layer);
    }
    read_kinds(parameters, question);
    if (parameters.flag("geometry")) {
        fail<UsageError>("places have a point and an extent, and no full geometry");
    }
    return question;
}

PlaceQuestion read_search(Parameters& parameters) {
    PlaceQuestion question = read_common(parameters, 15);
    const double zoom = std::clamp(parameters.number("zoom").value_or(12), 0.0, 18.0);
    question.near = parameters.point();
    question.near = zoom > 4 ? question.near : std::nullopt;
    question.near_metres = 50 * std::pow(2.2, 18 - zoom);
    question.nearness_share = 1 - std::clamp(parameters.number("location_bias_scale").value_or(0.4), 0.0, 1.0);
    question.suggests_addresses = parameters.flag("suggest_addresses");
    if (const std::string box = parameters.text("bbox"); !box.empty()) {
        question.boxes = Region::from_box(box).boxes();
    }
    for (const std::string& text : parameters.all("countrycode")) {
        const auto code = parse_country_code(text);
        if (!code) {
            fail<UsageError>("a 'countrycode' is two letters; repeat the parameter for several");
        }
        question.country_codes.push_back(*code);
    }
    return question;
}

PlaceQuestion read_free_text(Parameters& parameters) {
    PlaceQuestion question = read_search(parameters);
    question.text = parameters.text("q");
    if (question.text.empty() && parameters.all("include").empty()) {
        fail<UsageError>("the parameter 'q' is needed, unless there is an 'include'");
    }
    return question;
}

/// The smallest part that is given says what kind of place is wanted, and the others where it is.
PlaceQuestion read_structured(Parameters& parameters) {
    constexpr std::array<std::pair<const char*, Layer>, 7> parts{{{"street", Layer::street},
                                                                  {"housenumber", Layer::house},
                                                                  {"district", Layer::district},
                                                                  {"city", Layer::city},
                                                                  {"county", Layer::county},
                                                                  {"state", Layer::state},
                                                                  {"postcode", Layer::other}}};
    PlaceQuestion question = read_search(parameters);
    question.is_being_typed = false;
    std::optional<Layer> smallest;
    for (const auto& [name, layer] : parts) {
        if (const std::string value = parameters.text(name); !value.empty()) {
            question.text += value + ", ";
            smallest = std::min(smallest.value_or(layer), layer);
            if (layer != Layer::house && layer != Layer::other) {
                question.address_names.push_back(value);
            }
        }
    }
    question.housenumber = parameters.text("housenumber");
    question.postcode = parameters.text("postcode");
    if (!question.housenumber.empty() && parameters.text("street").empty()) {
        fail<UsageError>("a 'housenumber' needs a 'street'");
    }
    if (smallest == Layer::other) {
        fail<UsageError>("a postcode is not a place of its own; give a city or a street with it");
    }
    if (!smallest && question.country_codes.empty()) {
        fail<UsageError>("give at least one of countrycode, state, county, city, district, street and housenumber");
    }
    if (question.layers.empty()) {
        question.layers = {smallest.value_or(Layer::country)};
        if (smallest == Layer::house || smallest == Layer::district) {
            question.layers.push_back(smallest == Layer::house ? Layer::street : Layer::locality);
        }
    }
    return question;
}

PlaceQuestion read_reverse(Parameters& parameters) {
    constexpr double most_kilometres = 5000;
    PlaceQuestion question = read_common(parameters, 1);
    question.at = parameters.point();
    const double kilometres = parameters.number("radius").value_or(1);
    if (!question.at || kilometres <= 0) {
        fail<UsageError>("'lat' and 'lon' are needed, and a 'radius' must be above 0");
    }
    question.radius = 1000 * std::min(kilometres, most_kilometres);
    question.sorts_by_distance = parameters.flag("distance_sort", true);
    if (const std::string filter = parameters.text("query_string_filter"); !filter.empty()) {
        const auto parts = split(filter, ':');
        if (parts.size() != 2 || (parts[0] != "osm_key" && parts[0] != "osm_value") || parts[1].empty() ||
            parts[1].contains(' ')) {
            fail<UsageError>("'query_string_filter' can be osm_key:KEY or osm_value:VALUE");
        }
        const std::string word(parts[1]);
        question.kinds.push_back({parts[0] == "osm_key" ? KindTest{word, ""} : KindTest{"", word}});
    }
    return question;
}

void write_result(const FoundPlace& found, std::string_view language, bool with_score, Text& out) {
    const Place& place = found.place;
    out << R"({"type":"Feature","properties":{"osm_type":")" << place.document_id()[0] << R"(","osm_id":)"
        << place.object.id;
    for (const auto& [name, value] : properties_of(place, language)) {
        out << ',' << Quoted{name} << ':' << Quoted{value};
    }
    if (const Box& box = place.extent; box.min.x < box.max.x && box.min.y < box.max.y) {
        out << R"(,"extent":[)" << Degrees{box.min.x} << ',' << Degrees{box.max.y} << ',' << Degrees{box.max.x} << ','
            << Degrees{box.min.y} << ']';
    }
    if (with_score) {
        out << R"(,"score":)" << fmt::format("{:.3f}", found.score) << R"(,"importance":)" << Rounded{place.importance};
    }
    out << R"(},"geometry":{"type":"Point","coordinates":)" << found.point << "}}";
}

Routes::mapped_type search_route(Searcher& searcher, PlaceQuestion (*read)(Parameters&)) {
    return [&searcher, read](const WebRequest& request) {
        Parameters parameters(request);
        const PlaceQuestion question = read(parameters);
        const std::string language = parameters.language();
        const bool with_scores = parameters.flag("debug");
        parameters.refuse_unknown();
        Text out;
        out << R"({"type":"FeatureCollection","features":[)";
        for (Separator comma; const FoundPlace& found : searcher.find(question)) {
            write_result(found, language, with_scores, out << comma);
        }
        return WebReply{(out << "]}").str()};
    };
}

} // namespace

Routes photon_routes(Searcher& searcher) {
    const auto status = [&searcher](const WebRequest&) {
        const Time time = searcher.data_time();
        return WebReply{Json{
            {"status", "Ok"}, {"import_date", time > 0 ? format_time(time) : ""}, {"version", "osmdex " OSMDEX_VERSION}}
                            .dump()};
    };
    return {{"/api", search_route(searcher, read_free_text)},
            {"/structured", search_route(searcher, read_structured)},
            {"/reverse", search_route(searcher, read_reverse)},
            {"/status", status}};
}

} // namespace osmdex
