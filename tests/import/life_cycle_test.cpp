#include "support/opl.hpp"
#include "support/proxy.hpp"

#include <gmock/gmock.h>

#include <csignal>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

class ServerLifeCycle : public ServerTest {
protected:
    /// Loads ten nodes, and returns the indices that hold them.
    Names load_old() const {
        EXPECT_TRUE(succeeded(import_opl(numbered_nodes(10))));
        return indices();
    }

    Names indices_behind(const std::string& name) const {
        const Json reply = call_cluster("GET", "/_alias/" + name);
        Names names;
        for (const auto& item : reply.items()) {
            names.insert(item.key());
        }
        return names;
    }

    Names serving_indices() const { return indices_behind(alias() + "," + alias("places")); }

    void expect_serving(const Names& old) const {
        EXPECT_EQ(serving_indices(), old);
        EXPECT_EQ(count(), 10);
        EXPECT_EQ(count("node"), 10);
    }

    /// Starts to replace the data with twenty nodes.
    Process start_replacing(const std::string& url) const {
        const auto file = dir().write("new.opl", numbered_nodes(20));
        return Process{Args{OSMDEX_BINARY} + import_args(file, {"--replace", "--url", url})};
    }
};

TEST_F(ServerLifeCycle, EachTypeHasAnAliasAndOneSpansAll) {
    ASSERT_TRUE(succeeded(import_opl("n1 x0 y0\nn2 x1 y1\nw1 Nn1,n2\n")));
    EXPECT_EQ(indices().size(), 4U);
    EXPECT_EQ(serving_indices(), indices());
    EXPECT_EQ(indices_behind(alias()).size(), 3U);
    for (const auto& [type, number] : std::map<std::string, long>{{"node", 2}, {"way", 1}, {"relation", 0}}) {
        EXPECT_THAT(indices_behind(alias(type)), testing::ElementsAre(testing::StartsWith(alias(type) + "-")));
        EXPECT_EQ(count(type), number);
    }
    EXPECT_EQ(call_cluster("GET", "/_cluster/health/" + alias()).at("status"), "green");
}

TEST_F(ServerLifeCycle, SettingsAreAsAskedAndNoneIsLeftFromLoading) {
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(10), {"--shards", "2", "--replicas", "1"})));
    for (const Json& index : call_cluster("GET", "/" + alias() + "/_settings?flat_settings=true")) {
        const Json& settings = index.at("settings");
        EXPECT_EQ(settings.at("index.number_of_shards"), "2");
        EXPECT_EQ(settings.at("index.number_of_replicas"), "1");
        EXPECT_NE(settings.value("index.refresh_interval", ""), "-1");
        EXPECT_THAT(settings.value("index.translog.durability", "request"), testing::StrCaseEq("request"));
    }
}

TEST_F(ServerLifeCycle, AnExistingNameNeedsReplace) {
    const Names old = load_old();
    EXPECT_TRUE(failed_in_one_line(import_opl(numbered_nodes(20)), {alias(), "--replace"}));
    EXPECT_TRUE(failed(import_opl(numbered_nodes(20), {"--force"}), 1, {"--replace"}));
    expect_serving(old);
    EXPECT_EQ(indices(), old);
}

TEST_F(ServerLifeCycle, UnderHalfTheDocumentsNeedsForce) {
    const Names old = load_old();
    EXPECT_TRUE(failed(import_opl(numbered_nodes(4), {"--replace"}), 1, {"--force"}));
    expect_serving(old);
    EXPECT_TRUE(succeeded(import_opl(numbered_nodes(5), {"--replace"})));
    EXPECT_EQ(count(), 5);
    EXPECT_TRUE(succeeded(import_opl(numbered_nodes(1), {"--replace", "--force"})));
    EXPECT_EQ(count(), 1);
    EXPECT_EQ(indices().size(), 4U);
}

TEST_F(ServerLifeCycle, ReadersSeeTheOldDataOrTheNewAndNothingBetween) {
    load_old();
    const MockServer proxy{[this](const Request& request) {
        Reply reply = pass_on(request);
        if (request.method != "GET") {
            EXPECT_THAT(count(), testing::AnyOf(10, 20)) << "after " << request.target;
            EXPECT_EQ(count("node"), count()) << "after " << request.target;
        }
        return reply;
    }};
    const Args serial = {"--replace", "--url", proxy.url(), "--connections", "1"};
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(20), serial)));
    EXPECT_EQ(count(), 20);
    EXPECT_EQ(serving_indices(), indices());
}

TEST_F(ServerLifeCycle, NoSwitchIfTheClusterLostADocument) {
    const Names old = load_old();
    const BulkProxy proxy{[](const Request& request) {
        return fail_items(
            request, [](const BulkItem& item) { return item.id == "7" ? std::optional{Reply{201}} : std::nullopt; });
    }};
    EXPECT_TRUE(failed(start_replacing(proxy.url()).wait(), 1, {"19", "20"}));
    expect_serving(old);
}

TEST_F(ServerLifeCycle, AFailedLoadLeavesTheOldIndicesServing) {
    const Names old = load_old();
    const BulkProxy proxy{[](const Request&) { return error_reply(403, "bulk is not allowed"); }};
    EXPECT_TRUE(failed(start_replacing(proxy.url()).wait(), 1, {"bulk is not allowed"}));
    expect_serving(old);
    EXPECT_TRUE(succeeded(start_replacing(cluster_url()).wait()));
    EXPECT_EQ(indices().size(), 4U);
}

class ServerInterruption : public ServerLifeCycle, public testing::WithParamInterface<int> {};

TEST_P(ServerInterruption, LeavesTheOldIndicesServingAndNoOrphansAfterTheNextRun) {
    const Names old = load_old();
    {
        GatedProxy proxy;
        Process load = start_replacing(proxy.url());
        ASSERT_TRUE(proxy.wait_for_bulks()) << load.err();
        load.signal(GetParam());
        EXPECT_NE(load.wait().status, 0);
    }
    expect_serving(old);
    EXPECT_TRUE(succeeded(start_replacing(cluster_url()).wait()));
    EXPECT_EQ(count(), 20);
    EXPECT_EQ(indices(), serving_indices());
}

INSTANTIATE_TEST_SUITE_P(Signal, ServerInterruption, testing::Values(SIGINT, SIGTERM, SIGKILL),
                         testing::PrintToStringParamName());

TEST_F(ServerLifeCycle, ARunSparesALoadThatIsStillRunning) {
    GatedProxy proxy;
    Process slow = start_replacing(proxy.url());
    ASSERT_TRUE(proxy.wait_for_bulks()) << slow.err();
    const Names loading = indices();
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(10), {"--replace"})));
    EXPECT_THAT(indices(), testing::IsSupersetOf(loading));

    proxy.open();
    EXPECT_TRUE(succeeded(slow.wait()));
    EXPECT_EQ(count(), 20);
    EXPECT_EQ(indices(), serving_indices());
}

TEST_F(ServerLifeCycle, ALoadThatPublishesWhileAnotherLooksForOrphansIsKept) {
    GatedProxy gate;
    Process first(Args{OSMDEX_BINARY} +
                  import_args(dir().write("first.opl", numbered_nodes(3)), {"--url", gate.url()}));
    ASSERT_TRUE(gate.wait_for_bulks());
    std::once_flag once;
    const MockServer late([&](const Request& request) {
        if (request.target.starts_with("/_mapping")) {
            std::call_once(once, [&] {
                gate.open();
                EXPECT_TRUE(succeeded(first.wait()));
            });
        }
        return pass_on(request);
    });
    EXPECT_TRUE(failed(import_opl(numbered_nodes(5), {"--url", late.url()}), 1, {"--replace"}));
    EXPECT_EQ(count(), 3);
}

TEST_F(ServerLifeCycle, IndicesThatOnlyLookLikeItsOwnAreKept) {
    const std::string lookalike = *load_old().begin() + "0";
    call_cluster("PUT", "/" + lookalike, Json::object());
    // Another name's indices begin with this one's prefix.
    const auto file = dir().write("sibling.opl", numbered_nodes(3));
    ASSERT_TRUE(succeeded(run_osmdex({"import", file, "--url", cluster_url(), "--index", alias("node-2")})));

    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(20), {"--replace", "--force"})));
    EXPECT_THAT(indices(), testing::Contains(lookalike));
    EXPECT_EQ(count("node-2"), 3);
    EXPECT_EQ(count(), 20);
}

TEST_F(ServerLifeCycle, AForeignIndexInTheWayIsNamedAndKept) {
    call_cluster("PUT", "/" + alias("way") + "/_doc/1?refresh=true", {{"precious", true}});
    EXPECT_TRUE(failed(import_opl(numbered_nodes(10), {"--replace", "--force"}), 1, {alias("way")}));
    EXPECT_EQ(indices(), Names{alias("way")});
    EXPECT_EQ(count("way"), 1);
}

TEST_F(ServerLifeCycle, AForeignIndexBehindTheAliasIsKept) {
    call_cluster("PUT", "/" + alias("foreign"), {{"aliases", {{alias("node"), Json::object()}}}});
    // Refusing and taking the alias over are both fair; deleting is not.
    EXPECT_THAT(import_opl(numbered_nodes(10), {"--replace", "--force"}).status, testing::AnyOf(0, 1));
    EXPECT_THAT(indices(), testing::Contains(alias("foreign")));
}

using ServerProgress = ServerTest;

TEST_F(ServerProgress, ATerminalGetsABarWithRateAndTimeLeft) {
    // Holding the later requests keeps the load half done until the bar has been seen.
    std::atomic<int> bulks = 0;
    std::atomic<bool> seen = false;
    const BulkProxy proxy{[&](const Request& request) {
        eventually([&, number = ++bulks] { return number < 5 || seen; });
        return pass_on(request);
    }};
    std::string command = "'" OSMDEX_BINARY "'";
    for (const auto& arg :
         import_args(dir().write("in.opl", numbered_nodes(2000)), {"--url", proxy.url(), "--bulk-size", "16KB"})) {
        command += " '" + arg + "'";
    }
    Process terminal{{"script", "-qefc", command, "/dev/null"}, {{"TERM", "xterm"}}};
    const auto bar =
        testing::AllOf(testing::ContainsRegex("\r[^\n]"), HasSubstr("%"), HasSubstr("/s"), HasSubstr("left"));
    EXPECT_TRUE(eventually([&] { return testing::Value(terminal.out(), bar); })) << terminal.out();
    seen = true;
    EXPECT_TRUE(succeeded(terminal.wait()));
}

TEST_F(ServerProgress, ALogGetsPlainLines) {
    GatedProxy proxy;
    Process load{Args{OSMDEX_BINARY} + import_args(dir().write("in.opl", numbered_nodes(10)), {"--url", proxy.url()})};
    EXPECT_TRUE(eventually([&] { return testing::Value(load.err(), HasSubstr("%")); })) << load.err();
    proxy.open();
    const Outcome outcome = load.wait();
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.err.find_first_of("\r\x1b"), std::string::npos) << outcome.err;
}

} // namespace
} // namespace osmdex::test
