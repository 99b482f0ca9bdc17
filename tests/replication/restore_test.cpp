// An index that someone has restored, or whose aliases someone has removed, under a store that follows it.

#include "support/proxy.hpp"
#include "support/store.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

class ServerRestore : public StoreServerTest {
protected:
    std::string index_of(const std::string& type) const {
        return call_cluster("GET", "/" + alias(type) + "/_alias").begin().key();
    }

    /// A clone has the documents, their versions and the mapping, as a snapshot has.
    static void clone(const std::string& from, const std::string& to, const Json& aliases) {
        call_cluster("PUT", "/" + from + "/_settings", {{"index.blocks.write", true}});
        call_cluster("POST", "/" + from + "/_clone/" + to + "?wait_for_active_shards=1", {{"aliases", aliases}});
        for (const std::string& index : {from, to}) {
            call_cluster("PUT", "/" + index + "/_settings", {{"index.blocks.write", false}});
        }
    }

    void back_up(const std::string& type) const { clone(index_of(type), alias("backup-" + type), Json::object()); }

    void restore(const std::string& type) const {
        const std::string index = index_of(type);
        const Json aliases = call_cluster("GET", "/" + index + "/_alias").front()["aliases"];
        call_cluster("DELETE", "/" + index);
        clone(alias("backup-" + type), index, aliases);
    }

    void remove_write_alias() const {
        call_cluster("DELETE", "/" + index_of("node") + "/_alias/" + index_of("node") + "-write");
    }
};

TEST_F(ServerRestore, ARestoredIndexIsSentWhatItLacks) {
    start_from("n1 v1 x1 y1\nn2 v1 x2 y2\nn3 v1 x3 y3\nw1 v1 Nn1,n2");
    feed().publish("n1 v2 x1.5 y1");
    ASSERT_TRUE(succeeded(update()));
    back_up("node");
    back_up("way");
    feed().publish("n2 v2 Tnew=key x2.5 y2\nn3 v2 dD");
    ASSERT_TRUE(succeeded(update()));
    for (const char* type : {"node", "way"}) {
        restore(type);
        EXPECT_TRUE(failed(run_osmdex({"status", "--store", store()}), 1, {"gone back to commit 1"})) << type;
        EXPECT_EQ(status()["cursors"]["index"]["behind"], 1);
        ASSERT_TRUE(succeeded(update()));
        EXPECT_TRUE(index_equals("n1 x1.5 y1\nn2 Tnew=key x2.5 y2\nw1 Nn1,n2"));
        EXPECT_EQ(found(term_query("tags.new", "key")), Names{"node/2"});
        EXPECT_TRUE(succeeded(run_osmdex({"status", "--store", store()})));
    }
}

TEST_F(ServerRestore, SoIsOneWhoseLastUpdateEndedBeforeItsStamp) {
    start_from("n1 v1 x1 y1");
    back_up("node");
    feed().publish("n1 v2 x2 y2");
    const MockServer dying{
        [](const Request& request) { return request.method == "PUT" ? error_reply(503) : pass_on(request); }};
    ASSERT_EQ(update({"--url", dying.url(), "--retry-for", "0"}).status, 1);
    restore("node");
    EXPECT_EQ(status()["cursors"]["index"]["behind"], 1);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x2 y2"));
}

TEST_F(ServerRestore, OneFromBeforeTheRetentionIsRefusedUntilItIsRebuilt) {
    start_from("n1 v1 x1 y1");
    back_up("node");
    for (int version = 2; version <= 5; ++version) {
        feed().publish("n1 v" + std::to_string(version) + " x2 y2", day(40 * version));
        ASSERT_TRUE(succeeded(update()));
    }
    restore("node");
    for (int run = 0; run < 2; ++run) {
        EXPECT_TRUE(failed(update(), 1, {"pruned", "--replace"}));
    }
    ASSERT_TRUE(succeeded(run_osmdex({"import", "--store", store(), "--replace"})));
    EXPECT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x2 y2"));
}

TEST_F(ServerRestore, AWriteAliasThatWasRemovedIsPutBack) {
    start_from("n1 v1 x1 y1\nn2 v1 x2 y2");
    remove_write_alias();
    feed().publish("n2 v2 dD");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x1 y1"));
    EXPECT_EQ(indices().size(), 4U);
}

TEST_F(ServerRestore, ADeletionIsNotLostIfTheAliasGoesWhileItIsSent) {
    start_from("n1 v1 x1 y1\nn2 v1 x2 y2");
    feed().publish("n2 v2 dD");
    const BulkProxy proxy{[&](const Request& request) {
        remove_write_alias();
        return pass_on(request);
    }};
    const std::string stray = index_of("node") + "-write";
    EXPECT_TRUE(failed(update({"--url", proxy.url()}), 1, {stray}));
    EXPECT_TRUE(failed(update(), 1, {stray}));
    call_cluster("DELETE", "/" + stray);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x1 y1"));
}

} // namespace
} // namespace osmdex::test
