#include "places/place_document.hpp"

#include "base/strings.hpp"
#include "geometry/geojson.hpp"
#include "names/name_keys.hpp"

namespace osmdex {
namespace {

constexpr std::array<std::pair<const char*, std::string Place::*>, 7> text_fields{
    {{"key", &Place::key},
     {"value", &Place::value},
     {"housenumber", &Place::housenumber},
     {"street", &Place::street},
     {"postcode", &Place::postcode},
     {"countrycode", &Place::country_code},
     {"lineName", &Place::line_name}}};

void write_names(const NameTags& names, Text& out) {
    out << '{';
    for (Separator comma; const auto& [key, value] : names) {
        out << comma << Quoted{key} << ':' << Quoted{value};
    }
    out << '}';
}

NameTags read_names(const JsonView& object) {
    NameTags names;
    for (const auto& [key, value] : object.GetObject()) {
        names.emplace(text_of(key), text_of(value));
    }
    return names;
}

Location read_point(const JsonView& pair) {
    return Location::from_degrees(pair[0].GetDouble(), pair[1].GetDouble());
}

/// `own` has what a search must name to find the place, and `words` also where it is.
void write_terms(const Place& place, Text& out) {
    Words terms;
    for (const auto& [key, value] : place.names) {
        add_name_terms(value, terms);
    }
    for (const Words& number : house_numbers(place)) {
        add_terms(number, terms);
    }
    std::ranges::transform(kind_words(place), std::back_inserter(terms), kind_term);
    out << R"(,"own":)" << Quoted{terms_text(terms)};
    const auto add = [&](std::string_view name) { add_terms(words_of(name), terms); };
    add(place.street);
    add(place.postcode);
    std::ranges::for_each(place.also_in, add);
    for (const auto& [layer, names] : place.address) {
        std::ranges::for_each(names, add, &NameTags::value_type::second);
    }
    if (const Words street = words_of(place.street); street.size() > 2) {
        terms.push_back(joined(street));
    }
    out << R"(,"words":)" << Quoted{terms_text(std::move(terms))};
}

} // namespace

Json places_index_body() {
    const Json keyword = {{"type", "keyword"}, {"doc_values", false}};
    // osmdex makes the terms itself, so the server needs no plugin, and a search's text is never parsed there.
    const Json terms = {{"type", "text"}, {"analyzer", "whitespace"}, {"index_options", "docs"}, {"norms", false}};
    Json with_prefixes = terms;
    with_prefixes["index_prefixes"] = {{"min_chars", 1}, {"max_chars", 2}};
    return {{"settings", Json::object()},
            {"mappings",
             {{"dynamic", false},
              {"_source", {{"excludes", Json::array({"own", "words"})}}},
              {"properties",
               {{"key", keyword},
                {"value", keyword},
                {"layer", keyword},
                {"countrycode", keyword},
                {"importance", {{"type", "float"}, {"index", false}}},
                {"points", {{"type", "geo_point"}}},
                {"own", terms},
                {"words", with_prefixes}}}}}};
}

void write_place(const Place& place, Terms terms, Text& out) {
    out << R"({"osmType":")" << name_of(place.object.type) << R"(","osmId":)" << place.object.id << R"(,"layer":")"
        << name_of(place.layer) << R"(","importance":)" << Rounded{place.importance} << R"(,"points":[)";
    for (Separator comma; const Location point : place.points) {
        out << comma << point;
    }
    out << ']';
    if (!place.extent.empty()) {
        out << R"(,"extent":[)" << place.extent.min << ',' << place.extent.max << ']';
    }
    for (const auto& [name, field] : text_fields) {
        if (!(place.*field).empty()) {
            out << ',' << Quoted{name} << ':' << Quoted{place.*field};
        }
    }
    if (place.part > 0) {
        out << R"(,"part":)" << place.part;
    }
    if (place.length > 0) {
        out << R"(,"length":)" << fmt::to_string(place.length);
    }
    write_names(place.names, out << R"(,"names":)");
    out << R"(,"address":{)";
    for (Separator comma; const auto& [layer, names] : place.address) {
        write_names(names, out << comma << Quoted{name_of(layer)} << ':');
    }
    out << R"(},"alsoIn":[)";
    for (Separator comma; const std::string& name : place.also_in) {
        out << comma << Quoted{name};
    }
    out << ']';
    if (terms == Terms::include) {
        write_terms(place, out);
    }
    out << '}';
}

Place read_place(const JsonView& document) {
    Place place;
    const auto type = parse_type(text_of(document["osmType"]));
    RAPIDJSON_ASSERT(type && !document["points"].Empty());
    place.object = {*type, document["osmId"].GetInt64()};
    place.layer = parse_layer(text_of(document["layer"])).value_or(Layer::other);
    place.importance = document["importance"].GetDouble();
    std::ranges::transform(document["points"].GetArray(), std::back_inserter(place.points), read_point);
    if (const JsonView* extent = member_of(document, "extent")) {
        place.extent = {read_point((*extent)[0]), read_point((*extent)[1])};
    }
    for (const auto& [name, field] : text_fields) {
        const JsonView* text = member_of(document, name);
        place.*field = text != nullptr ? text_of(*text) : "";
    }
    place.part = document.HasMember("part") ? document["part"].GetUint() : 0;
    place.length = document.HasMember("length") ? document["length"].GetDouble() : 0;
    // A server that filters `_source` may drop what is empty.
    if (const JsonView* names = member_of(document, "names")) {
        place.names = read_names(*names);
    }
    if (const JsonView* address = member_of(document, "address")) {
        for (const auto& [layer, names] : address->GetObject()) {
            place.address[parse_layer(text_of(layer)).value_or(Layer::other)] = read_names(names);
        }
    }
    if (const JsonView* also_in = member_of(document, "alsoIn")) {
        for (const JsonView& name : also_in->GetArray()) {
            place.also_in.emplace_back(text_of(name));
        }
    }
    return place;
}

Place read_place(std::string_view json) {
    rapidjson::Document document;
    return read_place(document.Parse(json.data(), json.size()));
}

Words kind_words(const Place& place) {
    constexpr std::array<std::string_view, 12> keys{"amenity", "shop",  "tourism",    "leisure", "aeroway", "historic",
                                                    "office",  "craft", "healthcare", "natural", "railway", "highway"};
    const bool is_searched =
        std::ranges::contains(keys, place.key) && place.value != "yes" && place.layer != Layer::street;
    return is_searched ? words_of(place.value) : Words();
}

std::vector<Words> house_numbers(const Place& place) {
    std::string list = place.housenumber;
    std::ranges::replace(list, ',', ';');
    return names_in(list);
}

} // namespace osmdex
