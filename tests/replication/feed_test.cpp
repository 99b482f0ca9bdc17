// Finding the place in a feed, and reading it. None of this needs a cluster.

#include "support/store.hpp"

#include <fmt/format.h>

#include <csignal>

namespace osmdex::test {
namespace {

class FeedReading : public StoreTest {
protected:
    /// Diff N creates node N.
    void publish_nodes(int count) {
        for (int id = 1; id <= count; ++id) {
            feed().publish(fmt::format("n{} v1 x1 y1", id));
        }
    }

    /// A file that has a timestamp in its header, and no feed.
    std::string extract_of(const std::string& time) const {
        return write_osm(m_files.path("base.osm.pbf"), dated("n100 v1 x1 y1", day(-9)),
                         {"--output-header=osmosis_replication_timestamp=" + time});
    }

    long nodes() const { return status().at("objects").at("node"); }
    const TempDir& files() const { return m_files; }

private:
    TempDir m_files;
};

TEST_F(FeedReading, FollowsTheHeadersFeedAndNeverReadsPastItsState) {
    publish_nodes(3);
    feed().write("n4 v1 x1 y1");
    make_store(feed().extract("n1 v1 x1 y1", 1));
    ASSERT_TRUE(succeeded(run_osmdex({"update", "--store", store()})));
    const Json now = status();
    EXPECT_EQ(now.at("source"), feed().url());
    EXPECT_EQ(now.at("sequence"), 3);
    EXPECT_EQ(now.at("timestamp"), day(3));
    EXPECT_GT(now.at("lagSeconds"), 86'400);
    EXPECT_GT(now.at("bytes"), 0);
    EXPECT_EQ(nodes(), 3);
    EXPECT_EQ(feed().requests_for("/001.osc") + feed().requests_for("/004."), 0);
}

TEST_F(FeedReading, ReadsAFolder) {
    publish_nodes(2);
    make_store(feed().extract("n100 v1 x1 y1"));
    ASSERT_TRUE(succeeded(update({"--source", feed().folder()})));
    EXPECT_EQ(nodes(), 3);
}

TEST_F(FeedReading, ReadsABucket) {
    publish_nodes(2);
    const MockServer s3{[&](const Request& request) {
        return send_request(feed().url(), {"GET", request.target.substr(std::string{"/maps/daily"}.size())});
    }};
    make_store(feed().extract("n100 v1 x1 y1"));
    ASSERT_TRUE(
        succeeded(run_osmdex(update_args({"--source", "s3://maps/daily"}), {{"AWS_ENDPOINT_URL", s3.url()},
                                                                            {"AWS_REGION", "eu-west-1"},
                                                                            {"AWS_ACCESS_KEY_ID", "id"},
                                                                            {"AWS_SECRET_ACCESS_KEY", "key"}})));
    EXPECT_EQ(nodes(), 3);
}

TEST_F(FeedReading, BisectsByTimeAroundMissingStateFiles) {
    publish_nodes(40);
    for (const int sequence : {0, 1, 2, 19, 20, 21}) {
        std::filesystem::remove(feed().state_file(sequence));
    }
    make_store(extract_of(day(37.5)));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(status().at("sequence"), 40);
    EXPECT_EQ(nodes(), 4);
    EXPECT_LT(feed().requests_for(".state.txt"), 25);
}

TEST_F(FeedReading, AnotherFeedsSequenceNumberIsNotTrusted) {
    publish_nodes(6);
    const std::string header = "--output-header=osmosis_replication_";
    const DeadPort other;
    make_store(write_osm(
        files().path("base.osm.pbf"), dated("n100 v1 x1 y1", day(-1)),
        {header + "base_url=" + other.url(), header + "sequence_number=5", header + "timestamp=" + day(2.5)}));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 5);
}

TEST_F(FeedReading, AFeedThatBeginsAfterTheDataIsRefused) {
    publish_nodes(3);
    make_store(extract_of(day(-5)));
    EXPECT_TRUE(failed(update(), 1, {"--after-sequence"}));
    EXPECT_EQ(nodes(), 1);
    ASSERT_TRUE(succeeded(update({"--after-sequence", "1"})));
    EXPECT_EQ(nodes(), 3);
}

TEST_F(FeedReading, ALooseFileDoesNotMoveThePlaceInTheFeed) {
    publish_nodes(5);
    make_store(extract_of(day(0.5)));
    ASSERT_TRUE(succeeded(apply_files({write_osm(files().path("fix.osc"), dated("n200 v1 x1 y1", day(4.5)))})));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 7);
}

TEST_F(FeedReading, FindsTheStartOfAPrunedFeed) {
    publish_nodes(40);
    for (int sequence = 0; sequence < 24; ++sequence) {
        std::filesystem::remove(feed().state_file(sequence));
    }
    make_store(extract_of(day(24.5)));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 17);
}

TEST_F(FeedReading, APlacePastTheFeedsEndIsRefusedAndNotKept) {
    publish_nodes(2);
    make_store(feed().extract("n100 v1 x1 y1"));
    EXPECT_TRUE(failed(update({"--after-sequence", "20"}), 1, {"past the end"}));
    EXPECT_EQ(status().at("sequence"), 0);
}

TEST_F(FeedReading, AnOlderFileDoesNotBringBackWhatGeofabrikDeleted) {
    make_store(feed().extract("n100 v1 x1 y1"));
    const std::string version = "n1 v1 x1 y1 t" + day(0.5);
    feed().publish(version);
    feed().publish(version + " dD");
    ASSERT_TRUE(succeeded(update()));
    ASSERT_TRUE(succeeded(apply_files({write_osm(files().path("old.osc"), version + "\nn2 v1 x1 y1 t" + day(0.7))})));
    EXPECT_EQ(nodes(), 2);
}

TEST_F(FeedReading, AMissingDiffIsNeverSkipped) {
    publish_nodes(3);
    std::filesystem::remove(feed().diff_file(2));
    make_store(feed().extract("n100 v1 x1 y1"));
    EXPECT_TRUE(failed(update({"--retry-for", "1s"}), 1, {"002.osc.gz", "missing"}));
    EXPECT_EQ(status().at("sequence"), 1);
    EXPECT_EQ(nodes(), 2);
}

TEST_F(FeedReading, ATruncatedDiffIsRetriedAndNeverHalfApplied) {
    make_store(feed().extract("n1 v1 x1 y1"));
    std::string many;
    for (int id = 2; id <= 20'000; ++id) {
        many += fmt::format("n{} v1 x1 y1\n", id);
    }
    feed().publish(many);
    const std::string whole = read_file(feed().diff_file(1));
    std::filesystem::resize_file(feed().diff_file(1), whole.size() * 9 / 10);
    EXPECT_TRUE(failed(update({"--retry-for", "1s"}), 1, {"001.osc.gz"}));
    EXPECT_GT(feed().requests_for("001.osc.gz"), 1);
    EXPECT_EQ(nodes(), 1);

    files().write(feed().diff_file(1), whole);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 20'000);
}

TEST_F(FeedReading, AHalfWrittenStateIsRetried) {
    publish_nodes(12);
    make_store(feed().extract("n100 v1 x1 y1"));
    files().write(feed().folder() + "/state.txt", "sequenceNumber=12\ntimestamp=2020-01-1");
    Process process{Args{OSMDEX_BINARY} + update_args()};
    ASSERT_TRUE(eventually([&] { return feed().requests_for("/state.txt") > 1; }));
    EXPECT_EQ(nodes(), 1);
    feed().announce(12);
    EXPECT_TRUE(succeeded(process.wait()));
    EXPECT_EQ(nodes(), 13);
}

TEST_F(FeedReading, AFollowerIsTheOnlyWriterAndStopsCleanly) {
    const std::string base = feed().extract("n100 v1 x1 y1");
    make_store(base);
    Process follower = follow();
    publish_nodes(1);
    ASSERT_TRUE(eventually([&] { return nodes() == 2; })) << follower.err();
    EXPECT_TRUE(failed_in_one_line(update(), {"another osmdex"}));
    EXPECT_TRUE(
        failed(run_osmdex({"import", base, "--store", store(), "--no-index", "--replace"}), 1, {"another osmdex"}));
    follower.signal(SIGTERM);
    EXPECT_TRUE(succeeded(follower.wait()));
    EXPECT_EQ(nodes(), 2);
}

TEST_F(FeedReading, AppliesChangeFilesOfEachFormat) {
    make_store(feed().extract("n100 v1 x1 y1"));
    // No tool at hand writes o5c. This is node 3, version 1, of 2020-01-04, at 0,0.
    using namespace std::string_literals;
    const std::string o5c = "\xff\xe0\x04o5c2\x10\x0f\x06\x01\x80\xd6\xfe\xe0\x0b\x02\0\x01\0u\0\0\0\xfe"s;
    const Args changes = {write_osm(files().path("1.osc"), dated("n1 v1 x1 y1", day(1))),
                          write_osm(files().path("2.osc.gz"), dated("n2 v1 x1 y1", day(2))),
                          files().write("3.o5c", o5c)};
    ASSERT_TRUE(succeeded(apply_files(changes)));
    EXPECT_EQ(nodes(), 4);
    ASSERT_TRUE(succeeded(apply_files(changes)));
    EXPECT_EQ(status().at("versions").at("node"), 4);
}

TEST_F(FeedReading, AGeofabrikDeleteThatComesAgainDoesNotUndoAReturn) {
    const std::string version = "n1 v3 x1 y1 t" + day(-7);
    make_store(feed().extract(version + "\nn2 v1 x1 y1"));
    feed().publish(version + " dD");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 1);
    feed().publish(version);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(nodes(), 2);
    ASSERT_TRUE(succeeded(apply_files({feed().diff_file(1)})));
    EXPECT_EQ(nodes(), 2);
}

TEST_F(FeedReading, AnExtractTakesThePlanetsDiffsOnlyWithARegion) {
    SKIP_WITHOUT_SHARED_DATA();
    make_store(feed().extract("n1 v1 x7.42 y43.73"));
    feed().publish("", "2026-01-01T00:00:00Z");
    for (const std::string name : {"000466354.osc.gz", "underpass-996.osc.gz"}) {
        files().write(feed().diff_file(1), read_file(shared_data("replication/planet/" + name)));
        EXPECT_TRUE(failed(update(), 1, {"planet", "--region"})) << name;
        ASSERT_EQ(nodes(), 1);
    }
    ASSERT_TRUE(succeeded(update({"--region", "7.4,43.7,7.5,43.8"})));
    EXPECT_EQ(status().at("sequence"), 1);
    EXPECT_EQ(nodes(), 1);
}

using ServerRegion = StoreServerTest;

TEST_F(ServerRegion, TakesANodeThatAStoredWayLacks) {
    start_from("n1 v1 x1 y1\nw1 v1 Nn1,n2", {"--region", "0,0,10,10"});
    feed().publish("n2 v2 x20 y1\nn3 v2 x21 y1");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 v1 x1 y1\nn2 v2 x20 y1\nw1 v1 Nn1,n2"));
}

using ServerBackup = StoreServerTest;

TEST_F(ServerBackup, AnOlderCopyOfTheStoreDoesNotWriteToTheIndex) {
    start_from("n1 v1 x1 y1");
    std::filesystem::copy(store(), dir().path("backup"));
    feed().publish("n1 v2 x2 y2");
    ASSERT_TRUE(succeeded(update()));
    for (int run = 0; run < 2; ++run) {
        EXPECT_TRUE(failed(run_osmdex({"update", "--store", dir().path("backup"), "--source", feed().url()}), 1,
                           {"backup", "--replace"}));
    }
    EXPECT_TRUE(failed(run_osmdex({"status", "--store", dir().path("backup")}), 1, {"backup", "--replace"}));
}

TEST_F(ServerBackup, ANewFileReplacesTheStoresOwnIndex) {
    start_from("n1 v1 x1 y1");
    ASSERT_TRUE(succeeded(run_osmdex(
        {"import", feed().extract("n2 v1 x2 y2"), "--store", store(), "--replace", "--url", cluster_url()})));
    EXPECT_TRUE(index_equals("n2 v1 x2 y2"));
}

TEST_F(ServerRegion, TakesWhatTheManualSays) {
    start_from("n1 v1 x1 y1\nn2 v1 x50 y50", {"--region", "0,0,10,10"});
    // Held already, inside, outside on a way that is inside; that way, one to an unknown node, and a parent.
    const std::string taken = "n1 v2 x40 y40\nn2 v2 x51 y51\nn3 v1 x3 y3\nn4 v1 x11 y3\n";
    const std::string ways = "w1 v1 Nn3,n4\nw2 v1 Nn4,n3,n99\n";
    const std::string relation = "r1 v1 Ttype=route Mw1@\n";
    feed().publish(taken + "n5 v1 x60 y60\nn6 v1 x61 y60\n" + ways + "w3 v1 Nn5,n6\n" + relation +
                   "r2 v1 Ttype=route Mw3@\n");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals(taken + ways + relation));
    EXPECT_EQ(search().at("way/2").at("shapeIssue"), "incomplete");
}

} // namespace
} // namespace osmdex::test
