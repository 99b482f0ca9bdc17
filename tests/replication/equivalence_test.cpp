// However the diffs arrive, base plus updates gives the documents of a fresh import.

#include "support/proxy.hpp"
#include "support/random_map.hpp"
#include "support/store.hpp"

#include <chrono>
#include <csignal>

namespace osmdex::test {
namespace {

class ServerRealFeed : public StoreServerTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_SHARED_DATA();
        StoreServerTest::SetUp();
    }

    void replay_five_years(const std::string& history) {
        const auto [base, end] = feed().cut(shared_data(history), "2012-01-01", "2017-01-01", 90);
        ASSERT_TRUE(succeeded(import_file(base, {"--store", store()})));
        // Diff by diff at first, and then far behind.
        for (const int sequence : {1, 2, 3, 21}) {
            feed().announce(sequence);
            ASSERT_TRUE(succeeded(update()));
        }
        EXPECT_TRUE(index_equals_file(end));
        EXPECT_EQ(status().at("objects"), Json(osmium_counts(end)));
    }
};

TEST_F(ServerRealFeed, FiveYearsOfAndorra) {
    replay_five_years("history/andorra.osh.pbf");
}

TEST_F(ServerRealFeed, FiveYearsOfTheFaroeIslands) {
    replay_five_years("history/faroe-islands.osh.pbf");
}

TEST_F(ServerRealFeed, MonacoCommitsUpToTheMissingDiff) {
    const std::string base = shared_data("replication/monaco/monaco-210801.osm.pbf");
    feed().copy(shared_data("replication/monaco"));
    ASSERT_TRUE(succeeded(import_file(base, {"--store", store()})));
    EXPECT_TRUE(failed(update(), 1, {"3077", "missing"}));
    EXPECT_EQ(status().at("sequence"), 3076);

    // One at a time, since osmium cannot order a delete and a return of the same version.
    std::string expected = base;
    for (int sequence = 3048; sequence <= 3076; ++sequence) {
        const std::string next = dir().path(std::to_string(sequence) + ".osm.pbf");
        run_tool({"osmium", "apply-changes", expected, feed().diff_file(sequence), "-o", next});
        expected = next;
    }
    EXPECT_TRUE(index_equals_file(expected));
}

struct RandomFeedCase {
    std::string name;
    unsigned seed;
    FeedKind kind;
    Args options;
};

class ServerRandomFeed : public StoreServerTest, public testing::WithParamInterface<RandomFeedCase> {};

TEST_P(ServerRandomFeed, GivesTheDocumentsOfAFreshImport) {
    const auto& [name, seed, kind, options] = GetParam();
    RandomMap map{seed, kind};
    start_from(map.opl(), options);
    for (const int diffs : {1, 1, 2, 1, 8, 1, 3}) {
        for (int i = 0; i < diffs; ++i) {
            feed().publish(map.next_diff(80));
        }
        ASSERT_TRUE(succeeded(update()));
        ASSERT_TRUE(index_equals(map.opl(), options)) << "at sequence " << status().at("sequence");
    }

    const Json versions = status().at("versions");
    ASSERT_TRUE(succeeded(apply_files({feed().diff_file(17), feed().diff_file(2), feed().diff_file(9)})));
    EXPECT_EQ(status().at("versions"), versions);
    EXPECT_TRUE(index_equals(map.opl(), options)) << "after old diffs came again";

    ASSERT_TRUE(succeeded(run_osmdex({"import", "--store", store(), "--replace"})));
    EXPECT_TRUE(index_equals(map.opl(), options)) << "after a rebuild";
}

INSTANTIATE_TEST_SUITE_P(, ServerRandomFeed,
                         testing::Values(RandomFeedCase{"Planet", 1, FeedKind::planet, {"--metadata"}},
                                         RandomFeedCase{"PlanetTagged", 2, FeedKind::planet, {"--skip-untagged"}},
                                         RandomFeedCase{"Geofabrik", 3, FeedKind::geofabrik, {"--metadata"}},
                                         RandomFeedCase{
                                             "GeofabrikTagged", 4, FeedKind::geofabrik, {"--skip-untagged"}}),
                         [](const auto& each) { return each.param.name; });

using ServerCrash = StoreServerTest;

TEST_F(ServerCrash, AHundredKillsLoseNothing) {
    RandomMap map{5, FeedKind::planet};
    start_from(map.opl());
    std::mt19937 random{map.opl().size()};
    for (int kills = 0;;) {
        // A whole run checks the index before later edits can hide a loss, and shows how long a run takes.
        feed().publish(map.next_diff(10));
        const auto start = std::chrono::steady_clock::now();
        ASSERT_TRUE(succeeded(update()));
        auto span = std::chrono::steady_clock::now() - start;
        ASSERT_TRUE(index_equals(map.opl())) << "after " << kills << " kills";
        if (kills == 100) {
            break;
        }
        for (const int goal = kills + 10; kills < goal;) {
            feed().publish(map.next_diff(10));
            Process process{Args{OSMDEX_BINARY} + update_args()};
            std::this_thread::sleep_for(span * std::uniform_real_distribution{}(random));
            process.signal(SIGKILL);
            if (const Outcome outcome = process.wait(); outcome.status == 128 + SIGKILL) {
                ++kills;
            } else {
                ASSERT_TRUE(succeeded(outcome));
                span = span * 4 / 5;
            }
        }
    }
}

TEST_F(ServerCrash, AFollowerRidesOutARestartOfTheServer) {
    enum class Phase { up, stopping, starting };
    std::atomic phase = Phase::up;
    const MockServer server{[&](const Request& request) {
        if (phase == Phase::starting) {
            return error_reply(503);
        }
        Reply reply = pass_on(request);
        if (phase == Phase::stopping && is_bulk(request)) {
            reply.dropped = true; // The write happened, but its sender never learns so.
            phase = Phase::starting;
        }
        return reply;
    }};
    RandomMap map{6, FeedKind::planet};
    start_from(map.opl());
    // Otherwise a real restart could take back writes that were acknowledged.
    for (const Json& index : call_cluster("GET", "/" + alias() + "/_settings?flat_settings=true")) {
        EXPECT_STRCASEEQ(index.at("settings").value("index.translog.durability", "request").c_str(), "request");
    }

    Process follower = follow({"--url", server.url()});
    phase = Phase::stopping;
    feed().publish(map.next_diff(80));
    ASSERT_TRUE(eventually([&] { return phase == Phase::starting; })) << follower.err();
    feed().publish(map.next_diff(80));
    ASSERT_TRUE(eventually([&] { return status().at("sequence") == 2; })) << "the outage holds up the feed";
    EXPECT_GT(status().at("cursors").at("index").at("behind"), 0);

    phase = Phase::up;
    ASSERT_TRUE(reaches(2)) << follower.err();
    follower.signal(SIGTERM);
    EXPECT_TRUE(succeeded(follower.wait()));
    EXPECT_TRUE(index_equals(map.opl()));
}

} // namespace
} // namespace osmdex::test
