// What an update sends to the cluster, and what it does when the cluster fails it.

#include "support/proxy.hpp"
#include "support/store.hpp"

#include <csignal>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

constexpr const char* bus_route = R"(n1 v1 x1 y1
n2 v1 x2 y1
n3 v1 x3 y1 Tamenity=bench
w1 v1 Thighway=path Nn1,n2
w2 v1 Thighway=path Nn2,n3
r1 v1 Ttype=route Mw1@
r2 v1 Ttype=route Mn3@
)";

class ServerUpdate : public StoreServerTest {
protected:
    /// Applies a diff, and returns what was sent, like "index way/1".
    Names sent_for(const std::string& diff) {
        const BulkProxy proxy;
        feed().publish(diff);
        EXPECT_TRUE(succeeded(update({"--url", proxy.url()})));
        Names sent;
        for (const Request& bulk : proxy.bulks()) {
            for (const BulkItem& item : bulk_items(bulk)) {
                sent.insert(item.action + " " + split(item.index.substr(alias().size()), '-').at(1) + "/" + item.id);
            }
        }
        refresh();
        return sent;
    }
};

TEST_F(ServerUpdate, SendsOnlyTheDocumentsThatChange) {
    start_from(bus_route);
    EXPECT_EQ(sent_for("n1 v2 x1 y2"), (Names{"index node/1", "index way/1", "index relation/1"}));
    EXPECT_EQ(sent_for("w1 v2 Thighway=path Nn1,n3"), (Names{"index way/1", "index relation/1"}));
    EXPECT_EQ(sent_for("n2 v2 x2 y2"), (Names{"index node/2", "index way/2"}));
    EXPECT_EQ(sent_for("n3 v2 x3 y1 Tamenity=cafe"), Names{"index node/3"});
    EXPECT_EQ(sent_for("n3 v3 x3 y1 Tamenity=cafe"), Names{});
    EXPECT_EQ(sent_for("n1 v2 x1 y2 t" + day(0.99)), Names{});
    EXPECT_EQ(sent_for("w2 v2 dD"), Names{"delete way/2"});
}

TEST_F(ServerUpdate, ObjectsEnterAndLeaveByTheOptionsOfTheImport) {
    start_from(bus_route, {"--skip-untagged"});
    EXPECT_EQ(sent_for("n2 v2 x2 y1 Tbarrier=gate\nn3 v2 x3 y1"), (Names{"index node/2", "delete node/3"}));
    EXPECT_EQ(sent_for("n1 v2 x1 y2"), (Names{"index way/1", "index relation/1"}));
}

TEST_F(ServerUpdate, NewKeysGetFields) {
    start_from(bus_route);
    sent_for("n4 v1 x4 y1 Tcuisine=tapas,name:ca=Plaça%20%Major,a..b=c");
    EXPECT_EQ(found(term_query("tags.cuisine", "tapas")), Names{"node/4"});
    EXPECT_EQ(found(match_query("tags.name:ca.analyzed", "major")), Names{"node/4"});
    EXPECT_EQ(found(match_query("names", "placa")), Names{"node/4"});
    EXPECT_EQ(found(term_query("otherTags", "a..b=c")), Names{"node/4"});
}

TEST_F(ServerUpdate, ARejectedDocumentIsRecordedAndSentAgainOnRequest) {
    start_from(bus_route);
    const BulkProxy proxy{[](const Request& request) {
        return fail_items(request, [](const BulkItem& item) {
            return item.id == "3" ? std::optional{error_reply(400, "no cafes")} : std::nullopt;
        });
    }};
    feed().publish("n3 v2 x3 y1 Tamenity=cafe");
    feed().publish("n4 v1 x4 y1 Tamenity=pub");
    EXPECT_TRUE(failed(update({"--url", proxy.url()}), 1, {"rejected", "--retry-failed"}));
    refresh();
    EXPECT_EQ(found(term_query("tags.amenity", "pub")), Names{"node/4"});
    EXPECT_EQ(found(term_query("tags.amenity", "bench")), Names{"node/3"});
    EXPECT_EQ(status().at("cursors").at("index").at("behind"), 0);
    EXPECT_THAT(status().at("failedDocuments").value("node/3", ""), testing::HasSubstr("no cafes"));
    EXPECT_THAT(run_osmdex({"status", "--store", store()}).out, testing::HasSubstr("node/3"));

    ASSERT_TRUE(succeeded(update({"--retry-failed"})));
    refresh();
    EXPECT_EQ(found(term_query("tags.amenity", "cafe")), Names{"node/3"});
    EXPECT_EQ(status().at("failedDocuments"), Json::object());
}

TEST_F(ServerUpdate, TheStoreGoesOnWhileTheClusterIsDown) {
    start_from("n1 v1 x1 y1\nn2 v1 x2 y1\nw1 v1 Nn1,n2");
    const DeadPort dead;
    feed().publish("n1 v2 x1 y2\nw1 v2 dD");
    feed().publish("n3 v1 x3 y3", day(100)); // Late enough to prune, but for the index's cursor.
    EXPECT_TRUE(failed(update({"--url", dead.url(), "--retry-for", "1s"}), 1, {std::to_string(dead.number())}));
    EXPECT_EQ(status().at("sequence"), 2);
    EXPECT_GT(status().at("cursors").at("index").at("behind"), 0);

    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x1 y2\nn2 x2 y1\nn3 x3 y3\n"));
    const Json now = status();
    EXPECT_EQ(now.at("cursors").at("index"), (Json{{"commit", now.at("commit")}, {"behind", 0}}));
    EXPECT_EQ(now.at("index").at("documents"), (Json{{"node", 3}, {"way", 0}, {"relation", 0}}));
}

TEST_F(ServerUpdate, ALostIndexIsNoticedAndRebuiltFromTheStore) {
    start_from("n1 v1 x1 y1 Ta=b\nn2 v1 x2 y1", {"--skip-untagged"});
    for (const auto& index : indices()) {
        call_cluster("DELETE", "/" + index);
    }
    feed().publish("n1 v2 x1 y2 Ta=b");
    EXPECT_TRUE(failed(update(), 1, {"gone", "osmdex import --store"}));
    EXPECT_EQ(indices(), Names{});
    EXPECT_TRUE(failed(run_osmdex({"status", "--store", store()}), 1, {"gone"}));

    ASSERT_TRUE(succeeded(run_osmdex({"import", "--store", store(), "--skip-untagged=false"})));
    feed().publish("n3 v1 x3 y1");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 x1 y2 Ta=b\nn2 x2 y1\nn3 x3 y1\n"));
}

TEST_F(ServerUpdate, AnotherImportsIndexIsLeftAlone) {
    start_from("n1 v1 x1 y1");
    ASSERT_TRUE(succeeded(import_opl("n7 x7 y7\n", {"--replace"})));
    feed().publish("n1 v2 x1 y2");
    EXPECT_TRUE(failed(update(), 1, {"replaced", "osmdex import --store"}));
    EXPECT_TRUE(index_equals("n7 x7 y7\n"));
}

TEST_F(ServerUpdate, AHistoryFileKeepsEveryVersionAndIndexesTheLatest) {
    const std::string history = dated("n1 v1 x1 y1\nn2 v1 x2 y1\nn3 v1 x3 y1\nw1 v1 Nn1,n2", day(-900)) +
                                dated("n1 v2 x1 y2\nn3 v2 dD", day(-800));
    const std::string file = dir().path("history.osh.pbf");
    run_tool({"osmium", "sort", dir().write("history.osh.opl", history), "-o", file});
    ASSERT_TRUE(succeeded(import_file(file, {"--store", store()})));
    EXPECT_EQ(status().at("versions").at("node"), 5);
    EXPECT_TRUE(index_equals("n1 x1 y2\nn2 x2 y1\nw1 Nn1,n2\n"));
}

TEST_F(ServerUpdate, TheOldStoreStaysWholeUntilItsReplacementIs) {
    start_from(bus_route);
    const GatedProxy gate;
    const std::string other = dir().write("other.opl", "n9 v1 x9 y9\n");
    {
        const Process killed{Args{OSMDEX_BINARY} +
                             import_args(other, {"--store", store(), "--replace", "--force", "--url", gate.url()})};
        ASSERT_TRUE(gate.wait_for_bulks()) << killed.err();
    }
    EXPECT_EQ(sent_for("w2 v2 dD"), Names{"delete way/2"});
    EXPECT_EQ(status().at("objects").at("node"), 3);
}

TEST_F(ServerUpdate, TheStoreHoldsNoSecrets) {
    const BulkProxy proxy;
    ASSERT_TRUE(succeeded(import_file(feed().extract(bus_route), {"--store", store(), "--url", proxy.url()},
                                      {{"OSMDEX_USER", "reader"}, {"OSMDEX_PASSWORD", "open-sesame"}})));
    EXPECT_NE(proxy.bulks().at(0).header("authorization"), "");
    for (const auto& entry : std::filesystem::directory_iterator{store()}) {
        EXPECT_EQ(read_file(entry.path()).find("open-sesame"), std::string::npos) << entry;
    }
}

TEST_F(ServerUpdate, AKilledFirstImportLeavesNoStore) {
    const std::string base = feed().extract(bus_route);
    {
        const GatedProxy gate;
        Process import{Args{OSMDEX_BINARY} + import_args(base, {"--store", store(), "--url", gate.url()})};
        ASSERT_TRUE(gate.wait_for_bulks());
        import.signal(SIGKILL);
        import.wait();
    }
    ASSERT_FALSE(std::filesystem::is_empty(store()));
    EXPECT_TRUE(failed_in_one_line(run_osmdex({"store", "check", "--store", store()}), {"no store"}));
    make_store(base);
    EXPECT_EQ(status().at("objects").at("node"), 3);
}

TEST_F(ServerUpdate, AFollowerServesMetricsAndHealth) {
    start_from(bus_route);
    const BulkProxy proxy{
        [](const Request& request) { return fail_items(request, [](const BulkItem&) { return error_reply(400); }); }};
    const std::string port = std::to_string(DeadPort{}.number());
    const Process follower = follow({"--listen", port, "--url", proxy.url()});
    const auto answers = [&](const std::string& target, int code, const std::string& text) {
        return eventually([&] {
            try {
                const Reply reply = send_request("http://127.0.0.1:" + port, {"GET", target});
                return reply.status == code && reply.body.contains(text);
            } catch (const std::runtime_error&) {
                return false; // It is not listening yet.
            }
        });
    };
    ASSERT_TRUE(answers("/health", 200, "")) << follower.err();
    EXPECT_THAT(read_file("/proc/net/tcp"),
                testing::HasSubstr(fmt::format("0100007F:{:04X} 00000000:0000 0A", std::stoi(port))))
        << "it should listen on loopback alone";

    feed().set_down(true);
    EXPECT_TRUE(answers("/health", 503, "feed"));
    EXPECT_TRUE(answers("/metrics", 200, "\nosmdex_up{part=\"feed\"} 0\n"));
    feed().publish("n4 v1 x4 y1");
    feed().set_down(false);
    for (const std::string line :
         {"sequence 1\n", "failed_documents 1\n", "output_behind_commits{output=\"index\"} 0\n",
          "up{part=\"feed\"} 1\n", "objects{type=\"node\"} 4\n", "lag_seconds ", "commit ", "store_bytes "}) {
        ASSERT_TRUE(answers("/metrics", 200, "\nosmdex_" + line)) << line;
    }
    EXPECT_TRUE(answers("/health", 200, ""));
}

} // namespace
} // namespace osmdex::test
