// `osmdex stats` and the example programs, as a user runs them.

#include "support/store.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

// A degree of the equator is 111,319.49 m.
constexpr const char* street_and_huts = R"(n1 v1 t2019-06-01T00:00:00Z c1 i1 x0 y0
n2 v1 t2019-06-01T00:00:00Z c1 i1 x1 y0
n2 v2 t2020-06-01T00:00:00Z c2 i2 x2 y0
n3 v1 t2019-06-01T00:00:00Z c1 i1 Tbuilding=hut x0.5 y0.5
n3 v2 t2020-09-01T00:00:00Z c3 i1 dD
n4 v1 t2020-06-01T00:00:00Z c2 i2 Tbuilding=hut x1.5 y0.5
n5 v1 t2020-06-01T00:00:00Z c2 i2 Tbuilding=shed x1.5 y0.5
w1 v1 t2019-06-01T00:00:00Z c1 i1 Thighway=path,name=Old Nn1,n2
w1 v2 t2021-01-01T00:00:00Z c4 i3 Thighway=path,name=New Nn1,n2
)";

class StatsCommand : public StoreTest {
protected:
    Outcome stats(const Args& args) const { return run_osmdex(Args{"stats"} + args + Args{file}); }

    /// The rows without their heading, with each time cut to its year.
    std::string figures(const Args& args) const {
        const Outcome outcome = stats(args + Args{"--format", "csv"});
        EXPECT_TRUE(succeeded(outcome));
        Args rows = split(outcome.out.substr(outcome.out.find('\n') + 1));
        for (std::string& row : rows) {
            row.erase(4, 16);
        }
        return fmt::to_string(fmt::join(rows, " "));
    }

    TempDir dir;
    std::string file = dir.write("map.osh.opl", street_and_huts);
};

TEST_F(StatsCommand, ReducesAndGroups) {
    EXPECT_EQ(figures({"count"}), "2021,3");
    EXPECT_EQ(figures({"length", "--time", "2019/2021/P1Y"}), "2019,0.00 2020,111319.49 2021,222638.98");
    EXPECT_EQ(figures({"average", "--of", "length", "--time", "2019,2020"}), "2019, 2020,55659.75");
    EXPECT_EQ(figures({"median", "--of", "vertices"}), "2021,1");
    EXPECT_EQ(figures({"quantiles", "--of", "length", "--quantiles", "0.75,1"}),
              "2021,0.75,111319.49 2021,1,222638.98");
    EXPECT_EQ(figures({"users"}), "2004,3");
    EXPECT_EQ(figures({"changesets", "--time", "2020/"}), "2020,3");
    EXPECT_EQ(figures({"changesets", "--time", "2020/2021"}), "2020,2");
    EXPECT_EQ(figures({"count", "--group-by", "type"}), "2021,node,2 2021,way,1 2021,relation,0");
    EXPECT_EQ(figures({"count", "--group-by", "tag:building"}),
              "2021,building=hut,1 2021,building=shed,1 2021,remainder,1");
    EXPECT_EQ(figures({"count", "--group-by", "user", "--view", "contributions"}), "2004,1,3 2004,2,3 2004,3,1");
    EXPECT_EQ(figures({"count", "--group-by", "contribution-type"}),
              "2004,creation,4 2004,deletion,1 2004,tagChange,1 2004,geometryChange,1 2004,remainder,0");
    EXPECT_EQ(figures({"count", "--ratio", "building=*"}), "2021,3,2,0.666667");
}

TEST_F(StatsCommand, ClipsToBoundariesAndGivesDensities) {
    const std::string areas = R"({"type":"FeatureCollection","features":[
        {"type":"Feature","id":"west","geometry":{"type":"Polygon","coordinates":[[[0,0],[0.5,0],[0.5,1],[0,1]]]}},
        {"type":"Feature","properties":{"name":"east"},
         "geometry":{"type":"Polygon","coordinates":[[[1,-1],[3,-1],[3,1],[1,1]]]}}]})";
    EXPECT_EQ(figures({"length", "--area", areas, "--group-by", "boundary"}), "2021,east,111319.49 2021,west,55659.75");
    // The box is 1.10574 km high, so it has 1000 / 1.10574 m of path for each km².
    EXPECT_EQ(figures({"length", "--bbox", "0,0,0.01,0.01", "--density"}), "2021,904.37");
}

TEST_F(StatsCommand, WritesEachFormat) {
    EXPECT_THAT(stats({"length"}).out, testing::ContainsRegex("value \\(m\\).*2021-01-01T00:00:00Z +222638.98"));
    EXPECT_EQ(
        Json::parse(stats({"users", "--time", "2020/2021", "--format", "json"}).out).at("result"),
        Json::parse(R"([{"fromTimestamp":"2020-01-01T00:00:00Z","toTimestamp":"2021-01-01T00:00:00Z","value":2}])"));
    EXPECT_EQ(Json::parse(stats({"count", "--group-by", "type", "--format", "json"}).out).at("groupByResult").at(1),
              Json::parse(R"({"groupByObject":"way","result":[{"timestamp":"2021-01-01T00:00:00Z","value":1}]})"));
    for (const char* times : {"2019", "2019/2021/P1M"}) {
        const Outcome chart = stats({"count", "--filter", R"(name!="<&")", "--time", times, "--format", "svg"});
        run_tool({"python3", "-c", "import sys, xml.dom.minidom as d; d.parse(sys.argv[1])",
                  dir.write("chart.svg", chart.out)});
    }
    const Json rows = Json::parse(stats({"rows", "--view", "contributions", "--filter", "id:node/3"}).out)["features"];
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[0]["geometry"]["coordinates"], Json::parse("[0.5,0.5]"));
    EXPECT_EQ(rows[1]["geometry"], nullptr);
    EXPECT_EQ(rows[1]["properties"]["@deletion"], true);
    EXPECT_EQ(rows[1]["properties"]["building"], "hut");
    EXPECT_EQ(Json::parse(stats({"rows", "--time", "2010"}).out).at("features"), Json::array());
}

TEST_F(StatsCommand, KnowsWhichTimesItsSourceCovers) {
    EXPECT_THAT(stats({"count", "--time", "2030"}).err, HasSubstr("ends at 2021-01-01"));
    EXPECT_THAT(stats({"users", "--time", "2020/"}).err, testing::Not(HasSubstr("ends at")));

    file = feed().extract("n1 v1 Ta=b x1 y1");
    EXPECT_EQ(figures({"count"}), "2020,1");
    EXPECT_TRUE(failed(stats({"count", "--time", "2019"}), 1, {"before", "history file"}));
    EXPECT_TRUE(failed(stats({"users"}), 1, {"one moment"}));

    make_store(file, {"--keep-history", "10d"});
    feed().publish("n1 v2 Ta=c x1 y1", day(50));
    ASSERT_TRUE(succeeded(update()));
    feed().publish("n2 v1 Ta=c x1 y1", day(100));
    ASSERT_TRUE(succeeded(update()));
    file = "--store=" + store();
    EXPECT_EQ(figures({"count", "--filter", "a=c", "--time", day(95) + "/"}), "2020,1 2020,2");
    EXPECT_TRUE(failed(stats({"count", "--time", day(1)}), 1, {"before"}));
}

TEST_F(StatsCommand, RefusesWhatDoesNotFitTogether) {
    for (const auto& [args, phrase] : std::map<Args, std::string>{{{"total"}, "not a reducer"},
                                                                  {{"median"}, "--of"},
                                                                  {{"rows", "--of", "area"}, "--of"},
                                                                  {{"count", "--density"}, "needs an area"},
                                                                  {{"count", "--group-by", "boundary"}, "--area"},
                                                                  {{"count", "--group-by", "type,type"}, "twice"},
                                                                  {{"count", "--filter", "changeset:1"}, "edit"},
                                                                  {{"users", "--time", "2020"}, "two times"}}) {
        EXPECT_TRUE(failed(stats(args), 2, {phrase}));
    }
}

TEST_F(StatsCommand, TheExamplesRun) {
    const auto folder = std::filesystem::path(OSMDEX_BINARY).parent_path() / "examples";
    EXPECT_EQ(run_tool({folder / "road_length", file, "2020,2021"}),
              "2020-01-01T00:00:00Z 111.319 km\n2021-01-01T00:00:00Z 222.639 km\n");
    EXPECT_EQ(run_tool({folder / "top_builders", file}), "user 2: 2\nuser 1: 1\n");
    EXPECT_EQ(run_tool({folder / "renamed_streets", file}), "way/1: Old -> New\n");
}

} // namespace
} // namespace osmdex::test
