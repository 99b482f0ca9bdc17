// Areas, histories and options that `stats` could take for something else.

#include "support/opl.hpp"
#include "support/store.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

Json polygon_of(const Path& ring) {
    return {{"type", "Polygon"}, {"coordinates", Json::array({ring})}};
}

class StatsAnswers : public StoreTest {
protected:
    Outcome stats(const std::string& opl, const Args& args) const {
        return run_osmdex(Args{"stats"} + args + Args{dir.write("map.opl", opl)});
    }

    /// The rows without their heading and their time.
    static std::string values_in(const Outcome& outcome) {
        EXPECT_TRUE(succeeded(outcome));
        Args rows = split(outcome.out.substr(outcome.out.find('\n') + 1));
        for (std::string& row : rows) {
            row.erase(0, row.find(',') + 1);
        }
        return fmt::to_string(fmt::join(rows, " "));
    }

    std::string values(const std::string& opl, const Args& args) const {
        return values_in(stats(opl, args + Args{"--format", "csv"}));
    }

    std::string count_in(const std::string& opl, const Json& area) const {
        return values(opl, {"count", "--area", area.dump()});
    }

    TempDir dir;
};

TEST_F(StatsAnswers, AnAreasEdgesAreStraightHoweverLong) {
    std::string nodes;
    for (int lon = -175; lon < 180; lon += 10) {
        nodes += fmt::format("n{} Ta=b x{} y5\n", lon + 180, lon);
    }
    EXPECT_EQ(count_in(nodes, polygon_of(box_ring(-179, -89, 179, 89))), "36");
    EXPECT_EQ(count_in(nodes, polygon_of(box_ring(-250, -89, 250, 89))), "36");
    std::mt19937 random(3);
    for (int round = 0; round < 20; ++round) {
        const int west = static_cast<int>(random() % 54) * 10 - 360;
        const int width = std::min(static_cast<int>(1 + random() % 36) * 10, 360 - west);
        EXPECT_EQ(count_in(nodes, polygon_of(box_ring(west, 0, west + width, 10))), std::to_string(width / 10)) << west;
    }
    EXPECT_TRUE(failed(stats(nodes, {"count", "--area", polygon_of(box_ring(170, 0, -170, 10)).dump()}), 1,
                       {"antimeridian", "write -170 as 190", "counter-clockwise"}));
    EXPECT_TRUE(failed(stats(nodes, {"count", "--area", polygon_of(box_ring(-170, 0, 170, 10)).dump()}), 0,
                       {"write -170 as 190"}));
    const Json with_sliver{
        {"type", "MultiPolygon"},
        {"coordinates",
         std::vector<std::vector<Path>>{{box_ring(0, 0, 10, 10)}, {{{20, 5}, {21, 5}, {21, 5.00000001}, {20, 5}}}}}};
    EXPECT_EQ(count_in(nodes, with_sliver), "1");
}

TEST_F(StatsAnswers, TheDensityOfAWideAreaIsThatOfItsStraightEdges) {
    // Half of the WGS84 ellipsoid has 255,032,811 km², and this is three quarters of that.
    const std::string density = values("n1 Ta=b x0 y5", {"count", "--density", "--bbox", "-135,0,135,90"});
    EXPECT_NEAR(1 / std::stod(density) / (0.75 * 255'032'811), 1, 2e-3);
}

TEST_F(StatsAnswers, APolygonThatOnlyTouchesAnAreaIsNotInIt) {
    OplBuilder map;
    map.add_way(box_ring(1, 0, 2, 1), "name=district,landuse=grass");
    map.add_way(box_ring(0, 0, 1, 1), "name=neighbour,landuse=grass");
    map.add_way(box_ring(2, 1, 3, 2), "name=corner,landuse=grass");
    map.add_way({{1.5, 0.5}, {2, 0.5}, {2, 0}, {3, 0}, {3, 0.8}, {1.5, 0.8}, {1.5, 0.5}}, "name=part,landuse=grass");
    map.add_relation({{{0, -1}, {1, 0}, {2, 0}}}, "name=cut,type=boundary");
    map.add_relation({{{1, 0}, {1, 1}, {2, 1}}}, "name=border,type=boundary");
    map.add_way({{1, 1}, {2, 1}}, "name=road,highway=path");
    const std::string district = polygon_of(box_ring(1, 0, 2, 1)).dump();
    const std::string names = "name=district,1 name=part,1 name=road,1 remainder,0";
    const Args count{"count", "--filter", "name=*", "--group-by", "tag:name"};
    EXPECT_EQ(values(map.str(), count + Args{"--area", district}), names);
    EXPECT_EQ(values(map.str(), count + Args{"--bbox", "1,0,2,1"}), names);
    EXPECT_EQ(values(map.str(), {"count", "--filter", "name=*", "--area", district, "--group-by", "boundary"}),
              "boundary1,3");
    EXPECT_EQ(values(map.str(), {"length", "--filter", "name=part", "--area", district}), "0.00");
}

TEST_F(StatsAnswers, DistrictsArePolygonsAndMayShareAName) {
    const auto feature = [](const std::string& id, const Json& geometry) {
        return Json{{"type", "Feature"}, {"id", id}, {"properties", {{"name", "Centre"}}}, {"geometry", geometry}};
    };
    Json districts{{"type", "FeatureCollection"},
                   {"features",
                    {feature("relation/1", polygon_of(box_ring(0, 0, 1, 1))),
                     feature("relation/2", polygon_of(box_ring(1, 0, 2, 1)))}}};
    const std::string node = "n1 Ta=b x0.5 y0.5";
    EXPECT_EQ(values(node, {"count", "--area", districts.dump(), "--group-by", "boundary"}),
              "relation/1,1 relation/2,0");
    districts["features"].push_back(feature("relation/3", {{"type", "LineString"}, {"coordinates", {{5, 5}, {6, 6}}}}));
    EXPECT_TRUE(failed(stats(node, {"count", "--area", districts.dump(), "--group-by", "boundary"}), 2,
                       {"relation/3", "lines"}));
    EXPECT_TRUE(failed(stats(node, {"count", "--area", districts.dump()}), 2, {"lines"}));
    EXPECT_TRUE(failed(
        run_osmdex({"import", dir.path("map.opl"), "--store", store(), "--no-index", "--region", districts.dump()}), 2,
        {"lines"}));
}

constexpr auto renamed_cafe =
    "n1 v1 t2012-01-01T00:00:00Z Tname=Old x1 y1\nn1 v2 t2015-01-01T00:00:00Z Tname=New x1 y1\n";

TEST_F(StatsAnswers, AHistoryIsKnownByItsContent) {
    const Args in_2013{"stats", "count",    "--store",  store(),    "--time",
                       "2013",  "--filter", "name=Old", "--format", "csv"};
    for (const char* name : {"map.opl", "map.osm", "map.osm.pbf"}) {
        make_store(write_osm(dir.path(name), renamed_cafe), {"--replace", "--keep-history", "all"});
        EXPECT_EQ(values_in(run_osmdex(in_2013)), "1") << name;
    }
    const Args from_pipe{"sh",     "-c", R"(cat "$0" | "$@")", dir.path("map.osm"), OSMDEX_BINARY,
                         "import", "-",  "--no-index",         "--store",           dir.path("piped")};
    run_tool(from_pipe);
    EXPECT_EQ(
        values_in(run_osmdex({"stats", "count", "--store", dir.path("piped"), "--time", "2013", "--format", "csv"})),
        "1");
}

TEST_F(StatsAnswers, PlainExtractsHaveNoPast) {
    const std::string plain = "n2 v4 t2011-01-01T00:00:00Z Ta=b x1 y1\nn3 v2 t2016-01-01T00:00:00Z Ta=b x1 y1\n";
    const auto history = dir.write("past.osh.opl", renamed_cafe);
    EXPECT_TRUE(
        failed(stats(plain, {"count", "--time", "2013", history}), 1, {"past.osh.opl", "map.opl", "one moment"}));
    EXPECT_EQ(values(plain, {"count", history}), "3");
    EXPECT_TRUE(failed(run_osmdex({"import", history, dir.path("map.opl"), "--store", store(), "--no-index"}), 1,
                       {"past.osh.opl", "map.opl", "one moment"}));
    // Two extracts of different dates, merged into one file.
    EXPECT_TRUE(failed(stats(renamed_cafe + plain, {"count", "--time", "2013"}), 1, {"before this data's history"}));
    EXPECT_EQ(values(renamed_cafe + plain, {"count", "--filter", "name=New"}), "1");
}

TEST_F(StatsAnswers, AHistoryThatWasCutToSomeYearsHasNoEarlierOnes) {
    std::string whole;
    for (int id = 1; id <= 200; ++id) {
        whole += fmt::format("n{0} v1 t2010-01-01T00:00:00Z Ta=1 x1 y1\nn{0} v2 t2014-01-01T00:00:00Z Ta=2 x1 y1\n"
                             "n{0} v3 t2017-01-01T00:00:00Z Ta=3 x1 y1\n",
                             id);
    }
    const auto cut = dir.path("cut.osh.pbf");
    run_tool({"osmium", "time-filter", write_osm(dir.path("whole.osh.pbf"), whole), "2016-01-01T00:00:00Z",
              "2018-01-01T00:00:00Z", "-o", cut});
    EXPECT_TRUE(failed(run_osmdex({"stats", "count", cut, "--time", "2012"}), 1, {"history begins, at 2014"}));
    EXPECT_EQ(values_in(run_osmdex({"stats", "count", cut, "--time", "2016", "--filter", "a=2", "--format", "csv"})),
              "200");
}

TEST_F(StatsAnswers, WhatHasNoUserIsTheRemainder) {
    EXPECT_EQ(values("n1 v1 Ta=b x1 y1\nn2 v1 i7 Ta=b x1 y1", {"count", "--group-by", "user"}), "7,1 remainder,1");
    EXPECT_THAT(stats("n1 v1 Ta=b x1 y1", {"users", "--view", "snapshots"}).err,
                HasSubstr("none of these edits has a user"));
}

TEST_F(StatsAnswers, ARangeSaysWhereItEnds) {
    EXPECT_TRUE(failed(stats(renamed_cafe, {"count", "--time", "2012/2014-06-01/P1Y"}), 0, {"ends at 2014-01-01"}));
    EXPECT_TRUE(failed(stats(renamed_cafe, {"count", "--time", "2012//P2Y"}), 0, {"ends at 2014-01-01"}));
    EXPECT_THAT(stats(renamed_cafe, {"count", "--time", "2012/2014/P1Y"}).err, testing::Not(HasSubstr("warning")));
}

} // namespace
} // namespace osmdex::test
