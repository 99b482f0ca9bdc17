#include "pipeline/search.hpp"

#include "indexer/client/catalog.hpp"
#include "indexer/places/place_search.hpp"
#include "indexer/queries/query.hpp"
#include "places/place_reader.hpp"

namespace osmdex {
namespace {

std::vector<Column> default_search_columns(RowFormat format, bool with_distance) {
    const std::string distance = with_distance ? "@distance," : "";
    if (format == RowFormat::csv) {
        return parse_columns("@type,@id," + distance +
                             "name,osm_key,osm_value,type,housenumber,street,locality,district,city,county,state,"
                             "postcode,country,countrycode,@lon,@lat");
    }
    std::vector<Column> columns = default_table_columns(with_distance);
    std::erase_if(columns, [](const Column& column) { return column.heading == "size" || column.heading == "tags"; });
    columns.append_range(parse_columns("osm_value,address"));
    return columns;
}

} // namespace

std::vector<FoundPlace> Searcher::find(const PlaceQuestion& question) {
    return search_places(m_cluster, m_names, question);
}

std::vector<FoundPlace> Searcher::areas_at(Location point) {
    std::vector<FoundPlace> areas;
    const Question question{.filter = Filter("name=* and (boundary=administrative or place=*)"),
                            .contains = point,
                            .fields_read = {"tags", "shape"}};
    Query(m_cluster, m_names, question).run([&](const Feature& hit) {
        if (const auto place = place_of(hit.object, hit.object, Measured(hit.shape, hit.measures))) {
            areas.push_back({*place, place->points[0], 0});
        }
    });
    return areas;
}

Time Searcher::data_time() {
    std::optional<Time> oldest;
    for (const IndexNames& names : m_names) {
        const auto entries = list_indices(m_cluster, names);
        const auto places = std::ranges::find_if(entries, [&](const IndexEntry& entry) {
            return !entry.load.empty() && entry.aliases.contains(names.alias(places_suffix));
        });
        if (places == entries.end()) {
            fail("there is no index \"{}\" at {}; check --index, or make it with `osmdex import --no-places=false`",
                 names.alias(places_suffix), m_cluster.name());
        }
        const Time time = places->meta["osmdex"].value("data_time", Time{0});
        oldest = std::min(oldest.value_or(time), time);
    }
    return oldest.value_or(0);
}

std::vector<std::pair<std::string_view, std::string>> properties_of(const Place& place, std::string_view language) {
    std::vector<std::pair<std::string_view, std::string>> properties{
        {"osm_key", place.key},
        {"osm_value", place.value},
        {"type", std::string(name_of(place.layer))},
        {"housenumber", place.housenumber},
        {"name", std::string(shown_name(place.names, language))},
        {"street", place.street}};
    for (const auto& [layer, names] : place.address) {
        properties.emplace_back(name_of(layer), shown_name(names, language));
    }
    if (place.layer == Layer::country) {
        properties.emplace_back("country", shown_name(place.names, language));
    }
    properties.emplace_back("postcode", place.postcode);
    properties.emplace_back("countrycode", place.country_code);
    std::erase_if(properties, [](const auto& property) { return property.second.empty(); });
    return properties;
}

size_t run_search(const SearchJob& job, const TextSink& sink) {
    for (const Column& column : job.rows.columns) {
        constexpr std::array<std::string_view, 21> known{
            "name",   "address", "housenumber", "street",  "locality",    "district", "city",
            "county", "state",   "postcode",    "country", "countrycode", "osm_key",  "osm_value",
            "type",   "@type",   "@id",         "@lon",    "@lat",        "@wkt",     "@distance"};
        if (!std::ranges::contains(known, column.heading)) {
            fail<UsageError>("--columns: a place has no {}; it has {}", column.heading, fmt::join(known, ", "));
        }
    }
    Searcher searcher(job.cluster);
    std::vector<FoundPlace> results = searcher.find(job.question);
    if (job.question.at) {
        results.append_range(searcher.areas_at(*job.question.at));
    }
    RowOptions options = job.rows;
    options.with_distance = job.question.at || job.question.near;
    if (options.columns.empty() && !options.has_geometry()) {
        options.columns = default_search_columns(options.format, options.with_distance);
    }
    if (const auto point = job.question.at ? job.question.at : job.question.near) {
        options.marks.emplace_back().add(Part::point, {&*point, 1});
    }
    RowWriter rows(std::move(options), sink);
    for (const FoundPlace& found : results) {
        auto properties = properties_of(found.place, job.language);
        properties.emplace_back("address", found.place.address_line(job.language));
        std::vector<Tag> tags;
        tags.reserve(properties.size());
        for (const auto& [key, value] : properties) {
            tags.push_back({key, value});
        }
        Object object;
        object.type = found.place.object.type;
        object.id = found.place.object.id;
        object.tags = tags;
        Shape shape;
        shape.add(Part::point, {&found.point, 1});
        rows.add({object, shape, Measured(shape), found.point, found.distance});
    }
    rows.finish();
    return results.size();
}

} // namespace osmdex
