// What hosted clusters refuse, in their own words, before the real server.

#include "query/fixture.hpp"
#include "support/opl.hpp"
#include "support/proxy.hpp"

namespace osmdex::test {
namespace {

Reply refusal(const std::string& type, const std::string& reason) {
    return {400, Json{{"error", {{"type", type}, {"reason", reason}}}, {"status", 400}}.dump()};
}

/// The settings of a request that creates an index; null for any other request.
Json new_index_settings(const Request& request) {
    const bool creates = request.method == "PUT" && std::ranges::count(request.target, '/') == 1;
    return creates ? Json::parse(request.body)["settings"] : Json();
}

class ServerManaged : public QueryFixture {};

TEST_F(ServerManaged, ElasticServerlessGetsNoShardsOrReplicasUnlessTheyAreAskedFor) {
    const MockServer serverless{[](const Request& request) {
        for (const std::string name :
             {"index.number_of_shards", "index.number_of_replicas", "index.auto_expand_replicas"}) {
            if (new_index_settings(request).contains(name)) {
                return refusal("illegal_argument_exception",
                               "Settings [" + name + "] are not available when running in serverless mode");
            }
        }
        return pass_on(request);
    }};
    EXPECT_TRUE(failed(import_opl(numbered_nodes(3), {"--url", serverless.url(), "--shards", "2"}), 1, {"serverless"}));
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(3), {"--url", serverless.url(), "--history"})));
    EXPECT_EQ(count(), 3);
}

TEST_F(ServerManaged, AClusterOfThreeZonesGetsACopyForEach) {
    const MockServer zones{[](const Request& request) {
        const Json settings = new_index_settings(request);
        if (!settings.is_null() && settings.value("index.auto_expand_replicas", "") != "0-2") {
            return refusal("illegal_argument_exception", "Validation Failed: 1: expected max cap on auto expand to be "
                                                         "a multiple of total awareness attributes [3];");
        }
        return pass_on(request);
    }};
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(3), {"--url", zones.url()})));
    EXPECT_EQ(count(), 3);
}

TEST_F(ServerManaged, OpenSearchServerlessIsRefusedBeforeAnyRequest) {
    const BulkProxy proxy;
    EXPECT_TRUE(failed(import_opl(numbered_nodes(3),
                                  {"--url", proxy.url(), "--aws-region", "eu-west-1", "--aws-service", "aoss"},
                                  {{"AWS_ACCESS_KEY_ID", "key"}, {"AWS_SECRET_ACCESS_KEY", "secret"}}),
                       2, {"Serverless", "scroll"}));
    EXPECT_TRUE(proxy.requests().empty());
}

TEST_F(ServerManaged, NoIdsQueryListsMoreThanElasticsearchTakes) {
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(5))));
    const MockServer elasticsearch{[](const Request& request) {
        const size_t start = request.body.find(R"("ids":)");
        const std::string list = start == std::string::npos ? "" : split(request.body.substr(start), ']').at(0);
        return std::ranges::count(list, ',') >= 10'000
                   ? refusal("query_shard_exception", "Too many ids specified, allowed max result window is [10000]")
                   : pass_on(request);
    }};
    EXPECT_EQ(answer({"--url", elasticsearch.url(), "--count", "--filter", "id:(2..9000) or id:(4..9100)"}), "4\n");
    std::string ids = "2";
    for (int id = 4; id < 22'000; id += 2) {
        ids += "," + std::to_string(id);
    }
    EXPECT_EQ(answer({"--url", elasticsearch.url(), "--count", "--filter", "id:(" + ids + ")"}), "2\n");
}

TEST_F(ServerManaged, ASnapshotPutsOffOnlyTheDeletionOfTheOldLoad) {
    std::atomic<bool> takes_snapshot = true;
    const MockServer cluster{[&](const Request& request) {
        const bool deletes = request.method == "DELETE" || request.body.contains("remove_index");
        return deletes && takes_snapshot
                   ? refusal("snapshot_in_progress_exception", "Cannot delete indices that are being snapshotted")
                   : pass_on(request);
    }};
    start_from("n1 v1 x1 y1", {"--url", cluster.url()});
    const Args replace{"--url", cluster.url(), "--store", store(), "--replace"};
    const Outcome outcome = import_file(feed().extract("n1 v1 x1 y1\nn2 v1 x2 y2"), replace);
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, testing::HasSubstr("will be deleted later"));
    EXPECT_EQ(count(), 2);
    // The old load is not one to resume, and does not stand in the way.
    ASSERT_TRUE(succeeded(import_file(feed().extract(numbered_nodes(3)), replace + Args{"--resume"})));
    EXPECT_EQ(count(), 3);
    EXPECT_EQ(indices().size(), 12U);
    takes_snapshot = false;
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(indices().size(), 4U);
    EXPECT_EQ(count(), 3);
}

TEST_F(ServerManaged, AVerifiedLoadOutlivesARefusedSwitch) {
    const MockServer refusing{[](const Request& request) {
        return request.target == "/_aliases" ? refusal("cluster_block_exception", "blocked") : pass_on(request);
    }};
    EXPECT_TRUE(failed(import_opl(numbered_nodes(3), {"--url", refusing.url()}), 1, {"blocked", "--resume"}));
    const BulkProxy proxy;
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(3), {"--url", proxy.url(), "--resume"})));
    EXPECT_TRUE(proxy.bulks().empty());
    EXPECT_EQ(count(), 3);
}

} // namespace
} // namespace osmdex::test
