// What `import --replace` keeps of the store and the index that it replaces.

#include "changesets/fixture.hpp"
#include "support/opl.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

constexpr auto cafe_bench_and_point =
    "n1 v1 Tamenity=cafe,seats=12 x1 y1\nn2 v1 Tamenity=bench x1.1 y1\nn3 v1 x1.2 y1\n";

class ServerReplace : public StoreServerTest {
protected:
    Outcome replace(const std::string& opl, const Args& options = {}) {
        return run_osmdex(Args{"import", feed().extract(opl), "--store", store(), "--replace"} + options);
    }

    Json type_of_seats() const {
        return call_cluster("GET", "/" + alias("node") + "/_mapping")
            .front()["mappings"]["properties"]["tags"]["properties"]["seats"]["type"];
    }
};

TEST_F(ServerReplace, KeepsEachSettingUntilItIsCleared) {
    const auto mapping = dir().write("mapping.json", R"({"properties":{"tags.seats":{"type":"long"}}})");
    start_from(cafe_bench_and_point, {"--mapping", mapping, "--filter", "amenity!=bench", "--skip-untagged",
                                      "--metadata", "--region", "0,0,2,2", "--keep-history", "90d"});
    ASSERT_TRUE(succeeded(replace(cafe_bench_and_point)));
    EXPECT_EQ(found({{"match_all", Json::object()}}), Names{"node/1"});
    EXPECT_EQ(search()["node/1"]["version"], 1);
    EXPECT_EQ(type_of_seats(), "long");
    EXPECT_EQ(status()["keepHistorySeconds"], 90 * 86'400);
    feed().publish("n8 v1 Tamenity=pub x1.5 y1\nn9 v1 Tamenity=pub x5 y5");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(found(term_query("tags.amenity", "pub")), Names{"node/8"});

    ASSERT_TRUE(
        succeeded(replace(cafe_bench_and_point, {"--mapping", "none", "--filter", "none", "--skip-untagged=false",
                                                 "--metadata=false", "--region", "none", "--keep-history", "all"})));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(count(), 5);
    EXPECT_FALSE(search()["node/1"].contains("version"));
    EXPECT_EQ(type_of_seats(), "keyword");
}

TEST_F(ServerReplace, TheHistoryIndexGoesOnlyOnRequest) {
    const auto history =
        dir().write("map.osh.opl", dated("n1 v1 Ta=1 x1 y1", day(-3)) + dated("n1 v2 Ta=2 x1 y1", day(-2)) +
                                       dated("n1 v3 Ta=3 x1 y1", day(-1)));
    ASSERT_TRUE(succeeded(import_file(history, {"--history", "--store", store()})));
    ASSERT_TRUE(succeeded(import_file(history, {"--store", store(), "--replace"})));
    EXPECT_EQ(count("history"), 3);
    EXPECT_TRUE(failed(import_file(history, {"--replace"}), 1, {alias("history"), "--history=false"}));
    EXPECT_TRUE(failed(replace("n1 v3 Ta=3 x1 y1"), 1, {alias("history"), "--force"}));
    EXPECT_EQ(count("history"), 3);
    ASSERT_TRUE(succeeded(replace("n1 v3 Ta=3 x1 y1", {"--history=false"})));
    EXPECT_EQ(indices().size(), 4U);
}

TEST_F(ServerReplace, TheUsersAliasesMoveWithTheirFilters) {
    start_from(cafe_bench_and_point);
    const Json add = {
        {"index", alias("node") + "-*"}, {"alias", alias("cafes")}, {"filter", term_query("tags.amenity", "cafe")}};
    call_cluster("POST", "/_aliases", {{"actions", Json::array({{{"add", add}}})}});
    ASSERT_TRUE(succeeded(replace(cafe_bench_and_point + std::string("n4 v1 Tamenity=cafe x1 y2"))));
    EXPECT_EQ(count("cafes"), 2);
    EXPECT_EQ(indices().size(), 4U);
}

TEST_F(ServerReplace, AnotherStoresIndexIsNamedAndOneThatWasSetAsideIsKept) {
    start_from(cafe_bench_and_point);
    EXPECT_TRUE(failed(import_opl(cafe_bench_and_point, {"--store", dir().path("mistyped"), "--replace"}), 0,
                       {"its updates will stop"}));
    call_cluster("DELETE", "/" + alias() + "-*/_alias/*");
    for (const std::string& index : indices()) {
        send_request(cluster_url(), {"DELETE", "/" + index + "/_alias/" + index + "-write"});
    }
    ASSERT_TRUE(succeeded(import_opl(cafe_bench_and_point)));
    EXPECT_EQ(indices().size(), 8U);
}

class StoreReplacement : public ChangesetTest {
protected:
    Outcome replace(const Args& options = {}, const std::string& opl = "n1 v2 c10 x1.5 y1") {
        return run_osmdex(Args{"import", feed().extract(opl, 1), "--store", store(), "--replace"} + options);
    }
};

TEST_F(StoreReplacement, UnpublishedChangesetsMustBeNamedToBeDropped) {
    ASSERT_TRUE(succeeded(publish()));
    add_diff("n1 v2 c10 x1.5 y1");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(failed(replace({"--no-index"}), 1, {"1 commits behind", "--drop-output changesets"}));
    EXPECT_TRUE(failed(replace({"--no-index", "--force", "--drop-output", "osmcha"}), 1, {"--drop-output changesets"}));
    ASSERT_TRUE(succeeded(replace({"--no-index", "--drop-output", "changesets"})));
    EXPECT_EQ(status()["cursors"], Json::object());
}

TEST_F(StoreReplacement, AnOutputThatIsDoneGoesOnInTheNewStore) {
    MockOsmApi api;
    api.set_open(10);
    add_diff("n1 v2 c10 x1.5 y1");
    ASSERT_TRUE(succeeded(publish(api.options())));
    EXPECT_TRUE(failed(replace({"--no-index"}), 1, {"changesets that wait"}));
    api.set_closed(10, 1);
    ASSERT_TRUE(succeeded(publish(api.options())));
    ASSERT_TRUE(succeeded(replace({"--no-index"})));
    add_diff("n1 v3 c11 x1.6 y1");
    ASSERT_TRUE(succeeded(update()));
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(11), testing::ElementsAre("modify node/1 v2>v3"));
}

TEST_F(StoreReplacement, AStoreWithoutAnIndexTakesNoneOver) {
    const MockServer cluster{[](const Request&) { return Reply{404, "{}"}; }};
    EXPECT_TRUE(succeeded(run_osmdex({"import", feed().extract("n1 v1 x1 y1"), "--store", store(), "--replace"},
                                     {{"OSMDEX_URL", cluster.url()}})));
    EXPECT_TRUE(cluster.requests().empty());
}

TEST_F(StoreReplacement, TheFeedIsKeptForAFileThatNamesNone) {
    add_diff("n1 v2 c10 x1.5 y1");
    make_store(scratch().write("plain.opl", dated("n1 v1 x1 y1", day(0.5))), {"--replace"});
    ASSERT_TRUE(succeeded(run_osmdex({"update", "--store", store()})));
    EXPECT_EQ(status()["sequence"], 1);
}

TEST_F(StoreReplacement, AMuchSmallerStoreNeedsForce) {
    ASSERT_TRUE(succeeded(replace({"--no-index"}, numbered_nodes(2000))));
    EXPECT_TRUE(failed(replace({"--no-index"}), 1, {"under half", "--force"}));
    EXPECT_EQ(status()["objects"]["node"], 2000);
    EXPECT_TRUE(succeeded(replace({"--no-index", "--force"})));
}

TEST_F(StoreReplacement, ARegionIsNotKeptForAnotherPlace) {
    ASSERT_TRUE(succeeded(update({"--region", "0,0,3,3"})));
    EXPECT_TRUE(failed(replace({"--no-index"}, "n1 v1 x50 y50"), 1, {"--region none"}));
    EXPECT_TRUE(succeeded(replace({"--no-index", "--region", "49,49,51,51"}, "n1 v1 x50 y50")));
}

TEST_F(StoreReplacement, RetentionIsSpeltAsTimesAreAndShortenedOnlyByForce) {
    for (const char* unclear : {"6M", "6m", "6mo", "1y"}) {
        EXPECT_TRUE(failed(update({"--keep-history", unclear}), 2, {"P6M"})) << unclear;
    }
    EXPECT_TRUE(failed(update({"--timeout", "6M"}), 2, {"minutes or months"}));
    ASSERT_TRUE(succeeded(update({"--keep-history", "P6M"})));
    EXPECT_GE(status()["keepHistorySeconds"], 184 * 86'400); // July to December
    ASSERT_TRUE(succeeded(update({"--keep-history", "P1Y"})));
    EXPECT_TRUE(failed(update({"--keep-history", "30d"}), 1, {"--force"}));
    EXPECT_TRUE(failed(replace({"--no-index", "--keep-history", "30d"}), 1, {"--force"}));
    EXPECT_EQ(status()["keepHistorySeconds"], 366 * 86'400);
    ASSERT_TRUE(succeeded(update({"--keep-history", "30d", "--force"})));
    EXPECT_EQ(status()["keepHistorySeconds"], 30 * 86'400);
}

} // namespace
} // namespace osmdex::test
