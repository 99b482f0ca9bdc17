// Queries by place, against a brute-force scan with GEOS, and the cookbook's requests.

#include "query/fixture.hpp"
#include "support/shapes.hpp"

#include <GeographicLib/AzimuthalEquidistant.hpp>
#include <geos_c.h>

#include <numbers>
#include <random>

namespace osmdex::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using ScanShape = std::shared_ptr<GEOSGeometry>;

GEOSContextHandle_t scan_geos() {
    static const std::unique_ptr<GEOSContextHandle_HS, decltype(&GEOS_finish_r)> context{GEOS_init_r(), GEOS_finish_r};
    return context.get();
}

ScanShape scan_shape(GEOSGeometry* geometry) {
    if (geometry == nullptr) {
        throw std::runtime_error{"GEOS failed"};
    }
    return {geometry, [](GEOSGeometry* each) { GEOSGeom_destroy_r(scan_geos(), each); }};
}

ScanShape scan_shape(const std::string& geojson) {
    GEOSGeoJSONReader* reader = GEOSGeoJSONReader_create_r(scan_geos());
    GEOSGeometry* geometry = GEOSGeoJSONReader_readGeometry_r(scan_geos(), reader, geojson.c_str());
    GEOSGeoJSONReader_destroy_r(scan_geos(), reader);
    return scan_shape(geometry);
}

std::string polygon_text(const std::vector<Path>& rings) {
    return Json{{"type", "Polygon"}, {"coordinates", rings}}.dump();
}

std::string point_text(const LonLat& point) {
    return fmt::format("{:.7f},{:.7f}", point[0], point[1]);
}

/// An object, in pieces that GEOS can compare.
struct Scanned {
    std::string name;
    std::vector<ScanShape> pieces;
    LonLat min;
    LonLat max;
    bool is_area = false;

    template <typename Predicate>
    std::size_t pieces_that(Predicate predicate, const ScanShape& area) const {
        return std::ranges::count_if(
            pieces, [&](const ScanShape& piece) { return predicate(scan_geos(), area.get(), piece.get()) == 1; });
    }

    /// In a projection that keeps distances from the point.
    double metres_from(LonLat point) const {
        const auto project = [](double* x, double* y, void* centre) {
            const auto [lon, lat] = *static_cast<LonLat*>(centre);
            GeographicLib::AzimuthalEquidistant().Forward(lat, lon, *y, *x, *x, *y);
            return 1;
        };
        const ScanShape origin = scan_shape(GEOSGeom_createPointFromXY_r(scan_geos(), 0, 0));
        double least = INFINITY;
        for (const ScanShape& piece : pieces) {
            const ScanShape dense = scan_shape(GEOSDensify_r(scan_geos(), piece.get(), 0.005));
            const ScanShape flat = scan_shape(GEOSGeom_transformXY_r(scan_geos(), dense.get(), project, &point));
            double metres = 0;
            GEOSDistance_r(scan_geos(), flat.get(), origin.get(), &metres);
            least = std::min(least, metres);
        }
        return least;
    }
};

std::vector<Scanned> scan_file(const std::string& file) {
    std::vector<Scanned> objects;
    for (const std::string& line :
         split(run_tool({OSMDEX_BINARY, "export", file, "--skip-untagged", "--format", "geojsonseq"}))) {
        constexpr std::string_view lead = R"(","geometry":)";
        const std::size_t start = line.find(lead) + lead.size();
        if (line[start] != '{') {
            continue;
        }
        const ScanShape whole = scan_shape(line.substr(start, line.find(R"(,"properties":)") - start));
        Scanned object{split(line.substr(0, start), '"').at(7), {}, {}, {}};
        GEOSGeom_getExtent_r(scan_geos(), whole.get(), &object.min[0], &object.min[1], &object.max[0], &object.max[1]);
        for (int i = 0; i < GEOSGetNumGeometries_r(scan_geos(), whole.get()); ++i) {
            object.pieces.push_back(
                scan_shape(GEOSGeom_clone_r(scan_geos(), GEOSGetGeometryN_r(scan_geos(), whole.get(), i))));
        }
        // An area relation with missing members may be a collection.
        object.is_area = GEOSGeom_getDimensions_r(scan_geos(), whole.get()) == 2 &&
                         (object.name.starts_with("way") || line.contains(R"("type":"multipolygon")") ||
                          line.contains(R"("type":"boundary")"));
        objects.push_back(std::move(object));
    }
    return objects;
}

class ServerPlaces : public QueryFixture {};

class ServerRandomPlaces : public ServerPlaces, public testing::WithParamInterface<const char*> {
protected:
    /// All that passes with the area shrunk by the server's precision, and nothing that fails with it grown.
    void expect_between(const Args& options, const std::string& area, const std::vector<const Scanned*>& objects,
                        const std::function<bool(const Scanned&, const ScanShape&)>& passes) {
        const ScanShape shrunk = scan_shape(GEOSBuffer_r(scan_geos(), scan_shape(area).get(), -4e-7, 2));
        const ScanShape grown = scan_shape(GEOSBuffer_r(scan_geos(), scan_shape(area).get(), 5e-7, 2));
        Names rest = hit_set(options);
        m_hits += rest.size();
        for (const Scanned* object : objects) {
            const bool is_hit = rest.erase(object->name) > 0;
            EXPECT_EQ(is_hit, passes(*object, is_hit ? grown : shrunk))
                << object->name << " for " << testing::PrintToString(options);
        }
        EXPECT_THAT(rest, IsEmpty()) << testing::PrintToString(options);
    }

    void expect_nearest(const LonLat& centre, double radius, const std::vector<const Scanned*>& objects) const {
        const Args near{"--near=" + point_text(centre), "--radius", fmt::format("{}m", radius)};
        SCOPED_TRACE(testing::PrintToString(near));
        const std::string geojson = answer(near + Args{"--format", "geojson", "--limit", "0"});
        const Args order = feature_ids(geojson);
        std::map<std::string, double> distances;
        double last = 0;
        for (std::size_t at = 0; const std::string& name : order) {
            constexpr std::string_view lead = R"("@distance":)";
            at = geojson.find(lead, at) + lead.size();
            const double distance = distances[name] = std::stod(geojson.substr(at, 30));
            EXPECT_GE(distance, std::exchange(last, distance));
        }
        for (const Scanned* object : objects) {
            const double metres = object->metres_from(centre);
            if (const auto hit = distances.extract(object->name)) {
                EXPECT_NEAR(hit.mapped(), metres, 0.02) << object->name;
                EXPECT_LE(hit.mapped(), radius);
            } else {
                EXPECT_GT(metres, radius - 0.02) << object->name;
            }
        }
        EXPECT_THAT(distances, IsEmpty());
        EXPECT_EQ(answer(near + Args{"--count"}), fmt::format("{}\n", order.size()));
        if (order.size() >= 5) {
            EXPECT_EQ(hits({near[0], "--limit", "5"}), Args(order.begin(), order.begin() + 5));
        }
    }

    std::size_t hits_checked() const { return m_hits; }

private:
    std::size_t m_hits = 0;
};

TEST_P(ServerRandomPlaces, AgreeWithAScan) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string file = shared_data(fmt::format("extracts/{}.osm.pbf", GetParam()));
    ASSERT_TRUE(succeeded(import_file(file, {"--skip-untagged"})));
    const std::vector<Scanned> objects = scan_file(file);
    const auto touches = [](const Scanned& object, const ScanShape& area) {
        return object.pieces_that(GEOSIntersects_r, area) > 0;
    };
    const auto lies_in = [](const Scanned& object, const ScanShape& area) {
        return object.pieces_that(GEOSCovers_r, area) == object.pieces.size();
    };
    std::mt19937 random{5};
    const auto share = [&] { return static_cast<double>(random() % 1000) / 1000; };
    for (int round = 0; round < 12; ++round) {
        const double size = 0.0003 + 0.002 * share();
        LonLat centre = objects[random() % objects.size()].min;
        for (double& degrees : centre) {
            degrees = std::round((degrees + size * (share() - 0.5)) * 1e7) / 1e7;
        }
        const auto [lon, lat] = centre;
        std::vector<const Scanned*> nearby;
        for (const Scanned& object : objects) {
            if (object.min[0] < lon + 2 * size && object.max[0] > lon - 2 * size && object.min[1] < lat + 2 * size &&
                object.max[1] > lat - 2 * size) {
                nearby.push_back(&object);
            }
        }
        // A star with a hole, in either winding.
        Path ring;
        for (int corner = 0; corner < 9; ++corner) {
            const double reach = size * (0.5 + share());
            const double angle = corner * std::numbers::pi / (round % 2 == 0 ? 4.5 : -4.5);
            ring.push_back({lon + reach * std::cos(angle), lat + reach * std::sin(angle)});
        }
        ring.push_back(ring[0]);
        const std::string star = polygon_text({ring, box_ring(lon, lat, lon + size / 5, lat + size / 5)});
        expect_between({"--intersects", star}, star, nearby, touches);
        expect_between({"--within", star}, star, nearby, lies_in);
        expect_between({"--bbox=" + point_text({lon - size, lat - size}) + "," + point_text(centre)},
                       polygon_text({box_ring(lon - size, lat - size, lon, lat)}), nearby, touches);
        expect_between(
            {"--contains=" + point_text(centre)}, Json{{"type", "Point"}, {"coordinates", centre}}.dump(), nearby,
            [&](const Scanned& object, const ScanShape& dot) {
                const ScanShape point = scan_shape(GEOSGeom_createPointFromXY_r(scan_geos(), centre[0], centre[1]));
                return object.is_area && touches(object, GEOSisEmpty_r(scan_geos(), dot.get()) == 1 ? point : dot);
            });
        expect_nearest(centre, std::round(size * 50'000), nearby);
    }
    // Kiribati has islands on both sides of the antimeridian.
    std::vector<const Scanned*> all;
    std::ranges::transform(objects, std::back_inserter(all), [](const Scanned& object) { return &object; });
    const Json halves{{"type", "MultiPolygon"},
                      {"coordinates", {{box_ring(176.5, -5, 180, 0)}, {box_ring(-180, -5, -171.5, 0)}}}};
    expect_between({"--bbox=176.5,-5,-171.5,0"}, halves.dump(), all, touches);
    EXPECT_GT(hits_checked(), 500);

    // The answer to one query is an area for the next, however its polygons and broken borders overlap.
    const Args relations{"--filter", "type:relation and geometry:polygon and geometry.vertices:(1..2000)"};
    const std::string collection = answer(relations + Args{"--format", "geojson", "--limit", "0"});
    EXPECT_EQ(hit_set(relations + Args{"--intersects", dir().write("all.geojson", collection)}), hit_set(relations));
}

INSTANTIATE_TEST_SUITE_P(Extracts, ServerRandomPlaces, testing::Values("monaco", "kiribati"),
                         [](const auto& each) { return each.param; });

TEST_F(ServerPlaces, TakeAnyGeoJsonAndCrossTheAntimeridian) {
    ASSERT_TRUE(succeeded(import_opl("n1 Ta=b x179.9995 y0\nn2 Ta=b x-179.999 y0\nn3 Ta=b x0 y0\nn4 Ta=b x10 y10\n"
                                     "n5 Ta=b x120 y89.9999\nw1 Ta=b Nn1,n2\n")));
    const Names across{"node/1", "node/2", "way/1"};
    EXPECT_EQ(hit_set({"--bbox", "179,-1,-179,1"}), across);
    EXPECT_EQ(hit_set({"--within", "179,-1,-179,1"}), across);
    EXPECT_EQ(hit_set({"--within", polygon_text({box_ring(179, -1, 181, 1)})}), across);
    EXPECT_THAT(hits({"--near", "-179.9999,0", "--radius", "200m"}), ElementsAre("way/1", "node/1", "node/2"));
    EXPECT_THAT(hits({"--near", "-60,89.9999", "--radius", "30m"}), ElementsAre("node/5"));
    EXPECT_EQ(answer({"--near", "0,0", "--count"}), "6\n");
    EXPECT_EQ(hit_set({"--within", "-180,-90,180,90"}).size(), 6);
    EXPECT_THAT(hits({"--bbox", "0,0,10,10"}), UnorderedElementsAre("node/3", "node/4"));
    EXPECT_THAT(hits({"--within", "0,0,10,10"}), UnorderedElementsAre("node/3", "node/4"));
    EXPECT_THAT(hits({"--within", "-100,-20,100,20"}), UnorderedElementsAre("node/3", "node/4"));
    const std::string wide = polygon_text({{{-100, -20}, {0, 40}, {100, -20}, {0, -30}, {-100, -20}}});
    EXPECT_THAT(hits({"--intersects", wide}), UnorderedElementsAre("node/3", "node/4"));

    const std::string mixed = R"({"type": "FeatureCollection", "features": [
        {"type": "Feature", "geometry": null},
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [10, 10, 250]}},
        {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[-179.9995, -1], [-179.9995, 1]]}},
        {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [[[-1, -1], [0, 1], [1, -1]]]}}]})";
    EXPECT_THAT(hits({"--intersects", dir().write("area.geojson", mixed)}),
                UnorderedElementsAre("node/3", "node/4", "way/1"));
    EXPECT_TRUE(failed(query({"--within", mixed}), 2, {"polygons alone"}));
    EXPECT_TRUE(failed(query({"--near", "43.7,181"}), 2, {"longitude and then the latitude"}));
    EXPECT_TRUE(failed(query({"--radius", "5m"}), 2, {"--near"}));
}

TEST_F(ServerPlaces, WhatSharesTheBorderIsWithin) {
    const Path city{{7.41, 43.72}, {7.4412345, 43.7254321}, {7.43, 43.75}, {7.41, 43.72}};
    OplBuilder map;
    const Names inside{map.add_way(city, "place=city"), map.add_way({city[0], city[1]}, "barrier=fence"),
                       map.add_way({city[0], city[1], {7.43, 43.73}, city[0]}, "place=suburb")};
    map.add_way({city[0], {7.4412355, 43.7254321}}, "highway=path"); // 8 cm outside
    ASSERT_TRUE(succeeded(import_opl(map.str(), {"--skip-untagged"})));
    EXPECT_EQ(hit_set({"--within", polygon_text({city})}), inside);
}

TEST_F(ServerPlaces, TheNearestShapeMayHaveTheFurthestCentroid) {
    // The nodes lie in a row from 0.0001,50 eastwards, and the way passes to their west.
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(100) + "n101 x0 y49\nn102 x0 y60\nw1 Ta=b Nn101,n102\n")));
    EXPECT_THAT(hits({"--near", "0.00001,50", "--limit", "3"}), ElementsAre("way/1", "node/1", "node/2"));
}

TEST_F(ServerPlaces, TheCookbookGivesWhatItPromises) {
    const std::string town = OSMDEX_SOURCE_DIR "/examples/town.osm";
    ASSERT_TRUE(succeeded(import_file(town)));
    std::map<std::string, Json> replies;
    const std::string book = read_file(OSMDEX_SOURCE_DIR "/docs/cookbook.md");
    for (std::size_t at = 0; (at = book.find("```json\n", at)) != std::string::npos;) {
        at += 8;
        std::string body = book.substr(at, book.find("```", at) - at);
        if (const std::size_t name = body.find("osm-relation"); name != std::string::npos) {
            body.replace(name, 3, alias());
        }
        const std::size_t heading = book.rfind("## ", at) + 3;
        replies[book.substr(heading, book.find('\n', heading) - heading)] =
            call_cluster("POST", "/" + alias() + "/_search", Json::parse(body));
    }
    const auto reply = [&](const std::string& heading) { return replies.extract(heading).mapped(); };
    const auto ids = [&](const std::string& heading) {
        std::vector<int> list;
        for (const Json found = reply(heading); const Json& hit : found["hits"]["hits"]) {
            list.push_back(std::stoi(hit["_id"].get<std::string>()));
        }
        return list;
    };
    ASSERT_EQ(replies.size(), 12);
    EXPECT_THAT(ids("Distance"), ElementsAre(2, 3));
    EXPECT_THAT(ids("Distance to a shape"), UnorderedElementsAre(103, 105));
    EXPECT_THAT(ids("Box"), UnorderedElementsAre(107, 110, 111));
    EXPECT_THAT(ids("Polygon"), UnorderedElementsAre(109, 110, 111));
    EXPECT_THAT(ids("Shape"), UnorderedElementsAre(4, 7));
    EXPECT_THAT(ids("Name"), ElementsAre(3));
    EXPECT_THAT(ids("Reverse geocoding"), ElementsAre(201, 203));
    EXPECT_THAT(ids("Nearest address"), ElementsAre(112));

    std::vector<int> rings(3);
    std::map<std::string, int> tiles;
    std::map<std::string, double> roads;
    double built = 0;
    for (const auto& [name, document] : export_file(town)) {
        const auto [lon, lat] = geos_centroid(document["shape"]);
        const Json& tags = document["tags"];
        if (tags.contains("amenity")) {
            ++rings[std::min(2, static_cast<int>(10 * geodesic_length_km({{4.5, 47.5}, {lon, lat}})))];
        }
        if (tags.contains("building")) {
            const double y = 0.5 - std::asinh(std::tan(lat * std::numbers::pi / 180)) / (2 * std::numbers::pi);
            ++tiles[fmt::format("17/{}/{}", std::floor((lon / 360 + 0.5) * 131072), std::floor(y * 131072))];
            built += geodesic_area_km2(document["shape"]["coordinates"][0]);
        }
        if (tags.contains("highway") && name.starts_with("way")) {
            roads[tags["highway"]] += geodesic_length_km(document["shape"]["coordinates"]);
        }
    }
    const Json by_distance = reply("Counts by distance")["aggregations"]["rings"]["buckets"];
    EXPECT_THAT(rings,
                ElementsAre(by_distance[0]["doc_count"], by_distance[1]["doc_count"], by_distance[2]["doc_count"]));
    for (const Json grid = reply("Counts on a grid"); const Json& tile : grid["aggregations"]["tiles"]["buckets"]) {
        EXPECT_EQ(tile["doc_count"], tiles[tile["key"]]);
        tiles.erase(tile["key"]);
    }
    for (const Json sums = reply("Sum of lengths"); const Json& kind : sums["aggregations"]["kinds"]["buckets"]) {
        EXPECT_NEAR(kind["km"]["value"].get<double>(), roads[kind["key"]], 1e-6);
        EXPECT_GT(roads[kind["key"]], 0);
        roads.erase(kind["key"]);
    }
    EXPECT_NEAR(reply("Sum of areas")["aggregations"]["km2"]["value"].get<double>(), built, 1e-8);
    EXPECT_TRUE(tiles.empty() && roads.empty());

    EXPECT_THAT(hits({"--contains", "4.501,47.501"}), ElementsAre("relation/201", "relation/203"));
    EXPECT_THAT(hits({"--contains", "4.502,47.5015"}), ElementsAre("way/114", "relation/203"));
    EXPECT_THAT(hits({"--name", "ZURICH cafe"}), ElementsAre("node/3"));
    EXPECT_THAT(hits({"--name", "parc etang"}), ElementsAre("relation/201"));
    EXPECT_THAT(hits({"--name", "rue de l'ecluse"}), ElementsAre("way/104"));
    EXPECT_THAT(hits({"--name", "klarweiher"}), ElementsAre("node/1"));
    const Json explained = Json::parse(answer({"--explain", "--filter", "amenity=cafe", "--bbox", "4.5,47,5,48"}));
    EXPECT_EQ(found(explained["query"]), (Names{"node/2", "node/4"}));
}

} // namespace
} // namespace osmdex::test
