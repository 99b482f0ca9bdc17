// A server finds nothing, and reports no error, in an index or a field that is not there.

#include "query/fixture.hpp"
#include "support/opl.hpp"

namespace osmdex::test {
namespace {

class ServerQueryIndices : public QueryFixture {
protected:
    void load(const std::string& mapping = "{}") const {
        ASSERT_TRUE(succeeded(import_opl("n1 Tname=Cafe,note=open x1 y1\nn2 x1.001 y1\nw1 Thighway=path Nn1,n2",
                                         {"--mapping", dir().write("mapping.json", mapping)})));
    }

    std::string index_of(const std::string& type) const {
        return call_cluster("GET", "/" + alias(type) + "/_alias").begin().key();
    }
};

TEST_F(ServerQueryIndices, AMissingIndexIsAnErrorAndAMissingAliasOfATypeNone) {
    load();
    const std::string ways = index_of("way");
    call_cluster("DELETE", "/" + ways + "/_alias/" + alias("way"));
    EXPECT_EQ(hits({"--filter", "type:way"}), Args{"way/1"});
    call_cluster("DELETE", "/" + ways + "/_alias/" + alias());
    EXPECT_TRUE(failed(query({"--count", "--filter", "highway=path"}), 1, {"lacks its index of ways"}));
    call_cluster("DELETE", "/" + ways);
    EXPECT_TRUE(failed(query({"--count"}), 1, {"lacks its index of ways"}));
}

TEST_F(ServerQueryIndices, TheUsersOwnAliasAnswersAsOsmdexsDoes) {
    load();
    const auto through = [&](const std::string& name, const Args& options) {
        return run_tool(Args{OSMDEX_BINARY, "query", "--url", cluster_url(), "--index", alias(name)} + options);
    };
    for (const char* type : {"node", "way", "relation"}) {
        call_cluster("PUT", "/" + index_of(type) + "/_alias/" + alias("mine"));
    }
    EXPECT_EQ(through("mine", {"--count", "--filter", "type:node"}), "2\n");
    EXPECT_EQ(feature_ids(through("mine", {"--filter", "not geometry:point", "--format", "geojson"})), Args{"way/1"});
    call_cluster("PUT", "/" + index_of("node") + "/_alias/" + alias("cafes"),
                 {{"filter", term_query("tags.name", "Cafe")}});
    EXPECT_EQ(through("cafes", {"--count", "--filter", "type:node"}), "1\n");
    EXPECT_TRUE(failed(
        run_osmdex({"query", "--url", cluster_url(), "--index", alias("cafes"), "--count", "--filter", "type:way"}), 1,
        {"no index of ways"}));
}

TEST_F(ServerQueryIndices, WhatTheMappingLeavesOutIsNotTakenForAbsent) {
    load(
        R"({"mappings":{"_source":{"excludes":["shape","tags.note"]},"properties":{"nameTerms":null,"names":{"index":false,"position_increment_gap":null}}}})");
    EXPECT_TRUE(failed(query({"--near", "1,1", "--radius", "1km"}), 1, {"shape", "_source"}));
    EXPECT_TRUE(failed(query({"--near", "1,1", "--radius", "1km", "--count"}), 1, {"shape", "_source"}));
    EXPECT_TRUE(failed(query({"--format", "geojson"}), 1, {"shape", "_source"}));
    EXPECT_TRUE(failed(query({"--filter", "not note~\"^o\"", "--count"}), 1, {"tags", "_source"}));
    EXPECT_TRUE(failed(query({"--filter", "note=*"}), 1, {"tags", "_source"}));
    EXPECT_TRUE(failed(query({"--name", "cafe"}), 1, {"names", "does not index"}));
    EXPECT_EQ(answer({"--bbox", "0,0,2,2", "--count"}), "3\n");
    EXPECT_THAT(answer({"--filter", "highway=path", "--format", "csv"}), testing::HasSubstr("way,1"));
}

TEST_F(ServerQueryIndices, OnlyTheFieldsThatAQueryUsesAreNeeded) {
    load(R"({"mappings":{"_source":{"excludes":["lengthKm"]},"properties":{"lengthKm":null}}})");
    EXPECT_TRUE(failed(query({"--filter", "type:way", "--format", "csv"}), 1, {"lengthKm", "_source"}));
    EXPECT_EQ(answer({"--filter", "geometry:line", "--count"}), "1\n");
}

TEST_F(ServerQueryIndices, AnAreaMaySpanNearlyTheWholeMap) {
    ASSERT_TRUE(succeeded(import_opl("n1 x8 y50\nn2 x179.5 y0\nn3 x-170 y0\nn4 x0 y0")));
    const auto polygon = [](const std::vector<Path>& rings) {
        return Json{{"type", "Polygon"}, {"coordinates", rings}}.dump();
    };
    for (const char* option : {"--within", "--intersects"}) {
        EXPECT_EQ(hit_set({option, polygon({box_ring(-179, -89, 179, 89)})}), (Names{"node/1", "node/3", "node/4"}))
            << option;
        EXPECT_EQ(hit_set({option, polygon({box_ring(-179, -89, 179, 89), box_ring(-100, -9, 100, 9)})}),
                  (Names{"node/1", "node/3"}))
            << option;
        EXPECT_EQ(hit_set({option, polygon({box_ring(-180, -90, 180, 90), box_ring(-100, -9, 100, 9)})}),
                  (Names{"node/1", "node/2", "node/3"}))
            << option;
        EXPECT_EQ(hit_set({option, polygon({{{-179, -9}, {179, -9}, {0, 89}, {-179, -9}}})}),
                  (Names{"node/1", "node/4"}))
            << option;
        EXPECT_EQ(hit_set({option, polygon({box_ring(170, -9, 195, 9)})}), (Names{"node/2", "node/3"})) << option;
    }
}

} // namespace
} // namespace osmdex::test
