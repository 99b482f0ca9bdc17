// Routes, label points, and polygons that a server refuses.

#include "query/fixture.hpp"

namespace osmdex::test {
namespace {

/// Two routes that share way 2, in a relation of routes, which is in a cycle with another.
const std::string bus_network = R"(n1 v1 x1 y1
n2 v1 x2 y1
n3 v1 x3 y1
n4 v1 x4 y1
w1 v1 Nn2,n1
w2 v1 Nn2,n3
w3 v1 Nn4,n3
r1 v1 Ttype=route Mw1@,w2@
r2 v1 Ttype=route Mw3@,w2@
r3 v1 Ttype=route_master Mr1@,r2@,r4@
r4 v1 Ttype=superroute Mr3@
r5 v1 Ttype=site Mr1@,n4@
)";

Json lines_of(const Json& document) {
    Json lines = Json::array();
    for (const Json& geometry : document.at("shape").at("geometries")) {
        lines.push_back(geometry.at("coordinates"));
    }
    return lines;
}

TEST(Routes, WaysAreJoinedAndARelationOfRoutesHasTheirs) {
    const Documents documents = export_opl(bus_network + "r6 v1 Ttype=route_master Mr1@,r99@\n");
    EXPECT_EQ(lines_of(documents.at("relation/1")), Json::parse("[[[1,1],[2,1],[3,1]]]"));
    for (const char* name : {"relation/3", "relation/4"}) {
        EXPECT_EQ(lines_of(documents.at(name)), Json::parse("[[[1,1],[2,1],[3,1],[4,1]]]")) << name;
        EXPECT_FALSE(documents.at(name).contains("shapeIssue"));
    }
    EXPECT_EQ(lines_of(documents.at("relation/5")), Json::parse("[[4,1]]"));
    EXPECT_EQ(documents.at("relation/6").at("shapeIssue"), "incomplete");
}

TEST(Routes, AChainOfTenThousandIsFollowed) {
    std::string opl = "n1 x1 y1\nr1 Ttype=route Mn1@\n";
    for (int id = 2; id <= 10'000; ++id) {
        opl += fmt::format("r{} Ttype=superroute Mr{}@\n", id, id - 1);
    }
    EXPECT_EQ(lines_of(export_opl(opl, {"--filter", "id:relation/10000"}).at("relation/10000")),
              Json::parse("[[1,1]]"));
}

TEST(LabelPoints, LieOnShapesWhoseCentroidsDoNot) {
    OplBuilder opl;
    opl.add_way(box_ring(0, 0, 1, 1), "building=yes");
    opl.add_way({{0, 0}, {2, 0}}, "highway=path");
    opl.add_way({{0, 0}, {4, 0}, {4, 2}}, "highway=path");
    opl.add_way({{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}, {0, 0}}, "leisure=park");
    const Documents documents = export_opl(opl.str());
    EXPECT_FALSE(documents.at("way/1").contains("labelPoint"));
    EXPECT_FALSE(documents.at("way/2").contains("labelPoint"));
    EXPECT_EQ(documents.at("way/3").at("labelPoint"), Json::parse("[3,0]"));
    const auto [x, y] = documents.at("way/4").at("labelPoint").get<LonLat>();
    EXPECT_TRUE(x > 0 && x < 3 && y > 0 && y < 3 && (x < 1 || x > 2 || y < 1)) << x << " " << y;
}

class ServerShapes : public QueryFixture {};

TEST_F(ServerShapes, ARelationOfRoutesFollowsItsRoutesEdits) {
    start_from(bus_network);
    feed().publish("n4 v2 x5 y2");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(lines_of(search().at("relation/4")), Json::parse("[[[1,1],[2,1],[3,1],[5,2]]]"));
    const Args near_the_node{"--bbox", "4.9,1.9,5.1,2.1", "--filter", "type=superroute", "--count"};
    EXPECT_EQ(run_tool(Args{OSMDEX_BINARY, "query", "--store", store()} + near_the_node), "1\n");
}

TEST_F(ServerShapes, APolygonThatIsRefusedKeepsItsInside) {
    OplBuilder opl;
    opl.add_relation({box_ring(0, 0, 3, 3), box_ring(1, 1, 2, 2)}, "type=multipolygon");
    for (const int refusals : {1, 2}) {
        std::atomic<int> seen = 0;
        const BulkProxy proxy{[&](const Request& request) {
            return fail_items(request, [&](const BulkItem& item) {
                const bool refuses = item.document.at("osmType") == "relation" && seen++ < refusals;
                return refuses ? std::optional(error_reply(400, "failed to parse field [shape]")) : std::nullopt;
            });
        }};
        ASSERT_TRUE(succeeded(import_opl(opl.str(), {"--url", proxy.url(), "--replace"})));
        EXPECT_EQ(hits({"--contains", "0.5,0.7"}), Args{"relation/1"}) << refusals;
        EXPECT_EQ(hits({"--contains", "1.5,1.5"}), Args{}) << refusals;
    }
}

TEST_F(ServerShapes, TheSharedPolygonThatOpenSearchRefusesKeepsItsInside) {
    SKIP_WITHOUT_SHARED_DATA();
    ASSERT_TRUE(
        succeeded(import_file(std::filesystem::directory_iterator(shared_data("../cases/refused-polygon"))->path())));
    EXPECT_EQ(hits({"--contains", "12.200667,41.501333"}), Args{"relation/623"});
}

} // namespace
} // namespace osmdex::test
