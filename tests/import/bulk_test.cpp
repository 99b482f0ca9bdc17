#include "support/proxy.hpp"
#include "support/shapes.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

class ServerBulk : public ServerTest {
protected:
    static constexpr int node_count = 300;

    Outcome import_through(const MockServer& proxy, const Args& options = {}) const {
        return import_opl(numbered_nodes(node_count), Args{"--url", proxy.url()} + options);
    }

    /// Checks that the import succeeds and loses nothing.
    void expect_whole(const MockServer& proxy, const Args& options = {}) const {
        const Outcome outcome = import_through(proxy, options + Args{"--replace"});
        ASSERT_TRUE(succeeded(outcome));
        EXPECT_EQ(count(), node_count);
        EXPECT_EQ(summary_row(outcome, "node"), (SummaryRow{node_count, node_count}));
    }

    static std::map<std::string, int> times_sent(const BulkProxy& proxy) {
        std::map<std::string, int> times;
        for (const Request& request : proxy.bulks()) {
            for (const BulkItem& item : bulk_items(request)) {
                ++times[item.id];
            }
        }
        return times;
    }
};

TEST_F(ServerBulk, RequestsAreSizedByBytes) {
    constexpr std::size_t limit = 4096;
    const BulkProxy proxy;
    expect_whole(proxy, {"--bulk-size", "4KB"});
    std::size_t total = 0;
    for (const Request& request : proxy.bulks()) {
        EXPECT_LE(request.body.size(), limit);
        EXPECT_THAT(request.header("content-type"), testing::StartsWith("application/x-ndjson"));
        EXPECT_THAT(request.target, testing::HasSubstr("require_alias=true"));
        total += request.body.size();
    }
    EXPECT_LE(proxy.bulks().size(), 2 * total / limit) << "requests should be at least half full";
    EXPECT_THAT(times_sent(proxy), testing::Each(testing::Pair(testing::_, 1)));
}

TEST_F(ServerBulk, RequestsRunConcurrentlyUpToTheLimit) {
    std::atomic<int> arrived = 0;
    std::atomic<int> in_flight = 0;
    const BulkProxy proxy{[&](const Request& request) {
        EXPECT_LE(++in_flight, 3);
        ++arrived;
        EXPECT_TRUE(eventually([&] { return arrived >= 3; }));
        Reply reply = pass_on(request);
        --in_flight;
        return reply;
    }};
    expect_whole(proxy, {"--bulk-size", "4KB", "--connections", "3"});
}

TEST_F(ServerBulk, PassingFaultsOfAWholeRequestAreRetried) {
    const std::vector<Reply> faults = {error_reply(429), error_reply(500), {502, "<html>Bad Gateway</html>"},
                                       error_reply(503), {504, ""},        {.dropped = true}};
    std::atomic<std::size_t> next = 0;
    const BulkProxy proxy{[&](const Request& request) {
        const std::size_t number = next++;
        return number % 2 == 0 && number / 2 < faults.size() ? faults[number / 2] : pass_on(request);
    }};
    expect_whole(proxy, {"--bulk-size", "4KB"});
    EXPECT_GE(next, 2 * faults.size());
}

TEST_F(ServerBulk, ARequestThatTimesOutIsRetriedAndCountedOnce) {
    std::atomic<int> arrived = 0;
    const BulkProxy proxy{[&](const Request& request) {
        Reply reply = pass_on(request);
        ++arrived;
        EXPECT_TRUE(eventually([&] { return arrived >= 2; }));
        return reply;
    }};
    expect_whole(proxy, {"--timeout", "3s", "--connections", "1"});
    EXPECT_GE(times_sent(proxy).at("1"), 2);
}

TEST_F(ServerBulk, OnlyTheFailedItemsAreSentAgain) {
    std::mutex mutex;
    std::map<std::string, std::vector<int>> faults = {{"1", {429}}, {"150", {503, 429}}, {"300", {500}}};
    const BulkProxy proxy{[&](const Request& request) {
        const std::lock_guard lock{mutex};
        return fail_items(request, [&](const BulkItem& item) -> std::optional<Reply> {
            auto& statuses = faults[item.id];
            if (statuses.empty()) {
                return std::nullopt;
            }
            const int status = statuses.back();
            statuses.pop_back();
            return error_reply(status);
        });
    }};
    expect_whole(proxy);
    auto repeated = times_sent(proxy);
    std::erase_if(repeated, [](const auto& entry) { return entry.second == 1; });
    EXPECT_EQ(repeated, (std::map<std::string, int>{{"1", 2}, {"150", 3}, {"300", 2}}));
}

TEST_F(ServerBulk, ABatchThatIsTooLargeIsSplit) {
    for (const int status : {413, 429}) {
        SCOPED_TRACE(status);
        const BulkProxy proxy{[&](const Request& request) {
            return bulk_items(request).size() > node_count / 3 ? error_reply(status) : pass_on(request);
        }};
        expect_whole(proxy);
    }
}

TEST_F(ServerBulk, ADocumentThatCanNeverFitIsNamed) {
    const BulkProxy proxy{[](const Request& request) {
        return request.body.contains(R"("ref":"217")") ? Reply{413, ""} : pass_on(request);
    }};
    EXPECT_TRUE(failed(import_through(proxy), 1, {"node", "217", "413"}));
}

TEST_F(ServerBulk, ARejectedDocumentIsNamedWithTheReasonAndNotRetried) {
    const BulkProxy proxy{[](const Request& request) {
        return fail_items(request, [](const BulkItem& item) {
            return item.id == "217" ? std::optional{error_reply(400, "the deeper reason")} : std::nullopt;
        });
    }};
    EXPECT_TRUE(failed(import_through(proxy), 1, {"node", "217", "the deeper reason"}));
    EXPECT_EQ(times_sent(proxy).at("217"), 1);
    EXPECT_EQ(send_request(cluster_url(), {"GET", "/_alias/" + alias()}).status, 404);
}

TEST_F(ServerBulk, TheRealClustersReasonIsPassedOn) {
    // No tag can get a document rejected, so this takes a mapping that is wrong for another field.
    const auto mapping = dir().write("mapping.json", R"({"mappings":{"properties":{"user":{"type":"integer"}}}})");
    const Outcome outcome = import_opl("n217 v1 i1 uletters x0 y0\n", {"--metadata", "--mapping", mapping});
    EXPECT_TRUE(failed(outcome, 1, {"node", "217", "letters"}));
}

TEST_F(ServerBulk, ALastingFaultEndsTheLoadAfterBackingOff) {
    const BulkProxy proxy{[](const Request&) { return error_reply(503, "still starting"); }};
    EXPECT_TRUE(failed(import_through(proxy, {"--retry-for", "2s"}), 1, {"503", "still starting"}));
    // Without pauses there would be hundreds.
    EXPECT_THAT(proxy.bulks().size(), testing::AllOf(testing::Ge(2U), testing::Le(30U)));
}

TEST_F(ServerBulk, ARefusedPolygonIsSentAgainAsItsOutline) {
    const BulkProxy proxy{[](const Request& request) {
        return fail_items(request, [](const BulkItem& item) -> std::optional<Reply> {
            if (item.id != "1" || !item.document.at("shape").dump().contains("polygon")) {
                return std::nullopt;
            }
            return Reply{400, R"({"error":{"type":"mapper_parsing_exception",
                "reason":"failed to parse field [shape] of type [geo_shape]",
                "caused_by":{"type":"illegal_argument_exception","reason":"Unable to Tessellate shape"}}})"};
        });
    }};
    const std::string opl = lattice_nodes() +
                            "w1 Tbuilding=yes Nn100,n140,n144,n100\nw2 Tbuilding=yes Nn121,n131,n132,n121\n"
                            "r1 Ttype=multipolygon Mw1@outer,w2@inner\n";
    const Outcome outcome = import_opl(opl, {"--url", proxy.url()});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(found(term_query("shapeIssue", "outline")), (Names{"way/1", "relation/1"}));
    const Documents documents = search();
    EXPECT_TRUE(same_shape(documents.at("way/1").at("shape"), "LINESTRING(0 0,4 0,4 4,0 0)"));
    EXPECT_TRUE(
        same_shape(documents.at("relation/1").at("shape"), "MULTILINESTRING((0 0,4 0,4 4,0 0),(2 1,3 1,3 2,2 1))"));
    EXPECT_EQ(documents.at("way/1").value("geometryKind", ""), "polygon");
    EXPECT_EQ(documents.at("way/1").at("tags"), (Json{{"building", "yes"}}));
    EXPECT_EQ(summary_row(outcome, "way"), (SummaryRow{2, 2, 0, 0, 1, 0}));
    EXPECT_EQ(summary_row(outcome, "relation"), (SummaryRow{1, 1, 0, 0, 1, 0}));
}

TEST_F(ServerBulk, ALostReplyToAnyOtherRequestIsSurvived) {
    // The cluster has acted on each, so the retry meets an index that exists or an alias that moved.
    std::mutex mutex;
    Names seen;
    const MockServer proxy{[&](const Request& request) {
        Reply reply = pass_on(request);
        const std::lock_guard lock{mutex};
        reply.dropped = request.method != "GET" && seen.insert(request.method + request.target).second;
        return reply;
    }};
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(1))));
    expect_whole(proxy);
    EXPECT_EQ(indices().size(), 4U);
}

TEST_F(ServerBulk, ADeadUrlIsPassedOver) {
    const DeadPort dead;
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(node_count), {"--url", dead.url(), "--url", cluster_url()})));
    EXPECT_EQ(count(), node_count);
}

TEST_F(ServerBulk, AnotherUrlTakesOverFromOneThatDiesMidway) {
    std::atomic<bool> dead = false;
    const MockServer dying{[&](const Request& request) {
        if (is_bulk(request)) {
            dead = true;
        }
        return dead ? Reply{.dropped = true} : pass_on(request);
    }};
    expect_whole(dying, {"--url", cluster_url(), "--bulk-size", "4KB"});
    EXPECT_TRUE(dead);
}

TEST_F(ServerBulk, GzipIsOffForLoopbackUnlessAskedFor) {
    for (const auto& [mode, encoding] : Environment{{"auto", ""}, {"off", ""}, {"on", "gzip"}}) {
        const BulkProxy proxy;
        expect_whole(proxy, {"--gzip", mode});
        for (const Request& request : proxy.bulks()) {
            EXPECT_EQ(request.header("content-encoding"), encoding) << mode;
        }
    }
}

} // namespace
} // namespace osmdex::test
