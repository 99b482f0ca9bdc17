#include "changesets/fixture.hpp"
#include "support/proxy.hpp"
#include "support/random_map.hpp"
#include "support/raw_server.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

namespace osmdex::test {
namespace {

/// OSMDEX_TEST_SEED tries other faults.
unsigned fault_seed() {
    const std::string seed = environment_variable("OSMDEX_TEST_SEED");
    return seed.empty() ? 1 : std::stoul(seed);
}

/// Stands before a real server, and spoils about one exchange in four.
class FaultyProxy {
public:
    FaultyProxy(std::string upstream, unsigned seed)
        : m_upstream{std::move(upstream)}, m_random{seed},
          m_server{[this](const std::string& request, const Connection& client) { answer(request, client); }} {}

    const std::string& url() const { return m_server.url(); }
    int faults() const { return m_faults; }

private:
    static constexpr unsigned kinds = 12;

    void answer(const std::string& request, const Connection& client) {
        std::unique_lock lock{m_mutex};
        // Stalls cost a whole time-out, so they are rarer.
        const unsigned kind = m_random() % 60 == 0 ? 0 : 1 + m_random() % (4 * kinds);
        lock.unlock();
        m_faults += kind < kinds ? 1 : 0;
        const Args inventions{raw_reply("429\r\nRetry-After: 0", error_reply(429).body),
                              raw_reply("413"),
                              raw_reply("503", "<html>upstream is down</html>"),
                              raw_reply("200", "<html>Sign in to this network</html>"),
                              raw_reply("200", "{}"),
                              raw_reply("200", R"({"items":[)"),
                              "\x16\x03\x01 not HTTP\r\n\r\n"};
        if (kind >= 5 && kind < kinds) {
            client.write(inventions.at(kind - 5));
            return;
        }
        const std::string reply = kind == 1 ? "" : forward_raw(m_upstream, request);
        if (kind == 0) {
            client.write(reply.substr(0, reply.size() / 2));
            client.read_some(); // until the client gives up
        } else if (kind <= 3) { // the request is lost, or the reply, or the reply's end
            client.write(reply.substr(0, kind == 3 ? reply.size() - 7 : 0));
            client.reset();
        } else {
            client.write(kind == 4 ? raw_reply("504") : reply);
        }
    }

    std::string m_upstream;
    std::mutex m_mutex;
    std::mt19937 m_random;
    std::atomic<int> m_faults = 0;
    RawServer m_server;
};

/// Status 0, or status 1 with a message that is not a library's.
testing::AssertionResult ends_clearly(const Outcome& outcome) {
    if (outcome.err.contains("json.exception")) {
        return testing::AssertionFailure() << outcome.err;
    }
    return outcome.status == 0 ? succeeded(outcome) : failed(outcome, 1, {"error: "});
}

const Args little_patience{"--timeout", "1s", "--retry-for", "10s"};

using ServerFaults = StoreServerTest;

TEST_F(ServerFaults, AnImportIsRightOrARerunMendsIt) {
    RandomMap map{fault_seed(), FeedKind::planet};
    FaultyProxy proxy{cluster_url(), fault_seed()};
    const Args options{"--replace", "--resume", "--bulk-size", "16KB"};
    for (int round = 0; round < 2; ++round) {
        map.next_diff(80);
        const Outcome outcome = import_opl(map.opl(), options + little_patience + Args{"--url", proxy.url()});
        ASSERT_TRUE(ends_clearly(outcome));
        ASSERT_TRUE(outcome.status == 0 || succeeded(import_opl(map.opl(), options))) << outcome.err;
        EXPECT_THAT(call_cluster("GET", "/" + alias() + "/_settings").dump(),
                    testing::Not(testing::HasSubstr("refresh_interval")));
        ASSERT_TRUE(index_equals(map.opl())) << outcome.err;
    }
    EXPECT_GT(proxy.faults(), 5);
}

TEST_F(ServerFaults, UpdatesAndTheirChangesetsAreRightOrARerunMendsThem) {
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
    RandomMap map{fault_seed(), FeedKind::planet};
    start_from(map.opl());
    const TestBucket bucket;
    FaultyProxy source{feed().url(), fault_seed() + 100};
    FaultyProxy cluster{cluster_url(), fault_seed() + 200};
    FaultyProxy s3{TestBucket::endpoint(), fault_seed() + 300};
    const Args publish{"--changesets", bucket.location(), "--osm-api", "none"};
    Args changesets;
    for (int diffs = 0; diffs < 4;) {
        for (const int last = diffs + 2; diffs < last; ++diffs) {
            const std::string diff = map.next_diff(80);
            feed().publish(diff);
            for (int id = diffs * 10 + 1; id <= diffs * 10 + 3; ++id) {
                if (diff.contains(fmt::format(" c{} ", id))) {
                    changesets.push_back(std::to_string(id));
                }
            }
        }
        const Outcome outcome =
            run_osmdex(update_args(publish + little_patience + Args{"--source", source.url(), "--url", cluster.url()}),
                       TestBucket::settings(s3.url()));
        ASSERT_TRUE(ends_clearly(outcome));
        ASSERT_TRUE(outcome.status == 0 || succeeded(run_osmdex(update_args(publish), TestBucket::settings())))
            << outcome.err;
        ASSERT_TRUE(index_equals(map.opl())) << outcome.err;
    }
    const std::string expected = dir().path("expected");
    run_tool(Args{OSMDEX_BINARY, "changeset", "--store", store(), "--osm-api", "none", "--changesets", expected} +
             changesets);
    EXPECT_TRUE(bucket.mirrors(expected));
    EXPECT_GT(std::min({source.faults(), cluster.faults(), s3.faults()}), 0);
}

TEST_F(ServerFaults, AnUpdateWaitsForAReadOnlyIndex) {
    start_from("n1 v1 x1 y1\n");
    feed().publish("n1 v2 x2 y2 Tnew=key\n");
    // The second is what a server sets by itself when its disk is nearly full.
    for (const char* block : {"index.blocks.write", "index.blocks.read_only_allow_delete"}) {
        call_cluster("PUT", "/" + alias() + "/_settings", {{block, true}});
        EXPECT_TRUE(failed(update({"--retry-for", "1s"}), 1, {"cluster_block_exception"})) << block;
        call_cluster("PUT", "/" + alias() + "/_settings", {{block, nullptr}});
    }
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(index_equals("n1 v2 x2 y2 Tnew=key\n"));
}

TEST_F(ServerFaults, ARedirectTakesNoSecretAlong) {
    start_from("n1 v1 c1 x1 y1\n");
    feed().publish("n1 v2 c2 i3 uann x2 y2 Ta=b\n");
    std::atomic<int> leaks = 0;
    const RawServer elsewhere{[&](const std::string& request, const Connection& client) {
        leaks += request.contains("hunter2") || request.contains("uthorization");
        client.write(forward_raw(feed().url(), request));
    }};
    const RawServer moved{[&](const std::string& request, const Connection& client) {
        const std::string path = split(split(request, ' ').at(1), '?').at(0);
        client.write(raw_reply("307\r\nLocation: " + elsewhere.url() + path));
    }};
    const std::string secret_url = "http://ann:hunter2@" + moved.url().substr(7);
    Environment secrets = TestBucket::settings(moved.url());
    secrets["AWS_SESSION_TOKEN"] = secrets["OSMDEX_OSMCHA_TOKEN"] = secrets["OSMDEX_API_KEY"] = "hunter2";
    const Args debug{"--log-level", "debug"};
    for (const Args& command :
         {Args{"export", secret_url + "/file.osm?token=hunter2"},
          update_args({"--source", secret_url + "?token=hunter2", "--url", moved.url(), "--osm-api", secret_url,
                       "--changesets", "s3://bucket", "--osmcha", moved.url(), "--retry-for", "1s"})}) {
        const Outcome outcome = run_osmdex(command + debug, secrets);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::HasSubstr("hunter2")));
    }
    EXPECT_EQ(status().at("sequence"), 1) << "a feed's redirects are followed";
    EXPECT_EQ(leaks, 0);
    EXPECT_EQ(Process({"grep", "--recursive", "--quiet", "hunter2", store()}).wait().status, 1);
}

class ServerResume : public StoreServerTest {
protected:
    static constexpr int nodes = 9000;

    /// A history file: every third node has moved once. Every ninth has a tag.
    std::string input() const {
        std::string opl;
        for (int id = 1; id <= nodes; ++id) {
            const std::string tags = id % 9 == 0 ? "Tref=a" : "";
            opl += fmt::format("n{} v1 c1 t{} {} x1.{:05} y1\n", id, day(-9), tags, id);
            opl += id % 3 == 0 ? fmt::format("n{} v2 c2 t{} {} x1.{:05} y2\n", id, day(-5), tags, id) : "";
        }
        for (int id = 1; id < nodes; id += 3) {
            opl += fmt::format("w{0} v1 c1 t{1} Thighway=path Nn{0},n{2}\n", id, day(-9), id + 2);
        }
        return dir().write("map.osh.opl", opl);
    }

    Args arguments(const std::string& url, const Args& options) const {
        return import_args(input(), options + Args{"--resume", "--url", url, "--bulk-size", "64KB"});
    }

    /// Lets 12 requests for that part pass, and then none. Signal 0 leaves the import to give up.
    void interrupt(const Args& options, const std::string& part, int signal) {
        std::atomic<int> passed = 0;
        std::atomic<bool> down = false;
        std::atomic<bool> marked = false;
        const MockServer proxy{[&](const Request& request) {
            const bool is_late = is_bulk(request) && request.target.contains(part) && ++passed > 12;
            if (is_late || down) {
                return error_reply(503);
            }
            Reply reply = pass_on(request);
            marked = marked || (passed > 12 && request.target.ends_with("/_mapping"));
            return reply;
        }};
        Process load{Args{OSMDEX_BINARY} +
                     arguments(proxy.url(), options + Args{"--retry-for", signal == 0 ? "4s" : "1m"})};
        ASSERT_TRUE(eventually([&] { return marked.load(); })) << load.err();
        down = signal == 0;
        if (signal != 0) {
            load.signal(signal);
        }
        const Outcome outcome = load.wait();
        EXPECT_NE(outcome.status, 0);
        EXPECT_TRUE(signal == SIGKILL || failed(outcome, outcome.status, {"--resume"})) << outcome.err;
    }

    /// With other settings, which must not change the order of the documents. Returns how many were sent.
    long resume(const Args& options) {
        const BulkProxy proxy;
        EXPECT_TRUE(
            succeeded(run_osmdex(arguments(proxy.url(), options + Args{"--threads", "1", "--memory", "16MB"}))));
        long lines = 0;
        for (const Request& bulk : proxy.bulks()) {
            lines += std::ranges::count(bulk.body, '\n');
        }
        EXPECT_TRUE(index_equals_file(input()));
        return lines / 2;
    }
};

TEST_F(ServerResume, AfterAKillSendsOnlyTheRestAndOnlyOfTheSameInput) {
    interrupt({}, "-node-", SIGKILL);
    const Names unfinished = indices();
    EXPECT_TRUE(failed(import_opl("n1 x1 y1\n", {"--resume"}), 1, {"other files or options"}));
    EXPECT_TRUE(failed(import_file(input(), {"--resume", "--metadata"}), 1, {"other files or options"}));
    EXPECT_LE(resume({}), nodes);
    EXPECT_EQ(indices(), unfinished);
}

TEST_F(ServerResume, AfterAnOutageGivesAStoreThatFollows) {
    interrupt({"--store", store()}, "-node-", 0);
    EXPECT_LE(resume({"--store", store()}), nodes);
    feed().publish("n1 v2 x5 y5\n");
    ASSERT_TRUE(succeeded(update({"--url", cluster_url(), "--after-sequence", "0"})));
    refresh();
    EXPECT_EQ(found(shape_at(5, 5)), (Names{"node/1", "way/1"}));
}

TEST_F(ServerResume, AfterASignalGivesTheWholeHistory) {
    const Args options{"--history", "--store", store()};
    interrupt(options, "-history-", SIGTERM);
    constexpr int states = 2 * (nodes / 9 + nodes / 3);
    EXPECT_LE(resume(options), states);
    const Args query{OSMDEX_BINARY,           "stats", "count", "--view", "contributions", "--group-by",
                     "contribution-type,type"};
    EXPECT_EQ(run_tool(query + Args{"--url", cluster_url(), "--index", alias()}), run_tool(query + Args{input()}));
}

} // namespace
} // namespace osmdex::test
