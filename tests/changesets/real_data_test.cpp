// Real augmented diffs, and two years of Andorra's changesets.

#include "fixture.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <future>

namespace osmdex::test {
namespace {

class ChangesetsOfOverpass : public testing::TestWithParam<std::string>, public StoreFixture {};

TEST_P(ChangesetsOfOverpass, HaveTheSameEditedElements) {
    SKIP_WITHOUT_SHARED_DATA();
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_NODE_PATH");
    const TempDir dir;
    const std::string stem = shared_data("adiff/" + GetParam());
    ASSERT_TRUE(succeeded(start_script("split_adiff.js", {stem + ".adiff", dir.path()}).wait()));
    run_tool({"osmium", "sort", dir.path("before.opl"), "-o", dir.path("before.osm.pbf")});
    run_tool({"osmium", "sort", dir.path("edits.opl"), "-o", dir.path("edits.osc")});
    make_store(dir.path("before.osm.pbf"));
    ASSERT_TRUE(succeeded(apply_files({dir.path("edits.osc"), "--changesets", dir.path("out"), "--osm-api", "none"})));

    const auto add_edited = [](const Json& elements, Documents& edited) {
        for (const Json& element : elements) {
            if (!element.contains("old") || element["old"]["version"] != element["version"]) {
                edited[element.value("type", "") + "/" + element.value("id", "")] = element;
            }
        }
    };
    std::size_t compared = 0;
    const Json by_changeset = Json::parse(read_file(stem + ".json"));
    for (const auto& [id, elements] : by_changeset.items()) {
        Documents expected;
        Documents actual;
        add_edited(elements, expected);
        if (!expected.empty()) {
            add_edited(Json::parse(read_file(dir.path("out/" + id + ".json"))).at("elements"), actual);
        }
        EXPECT_EQ(actual.size(), expected.size()) << id;
        for (const auto& [name, element] : expected) {
            EXPECT_TRUE(actual[name] == element)
                << name << ": " << Json::diff(element, actual[name]).dump().substr(0, 600);
        }
        compared += expected.size();
    }
    EXPECT_EQ(compared, split(read_file(dir.path("edits.opl"))).size());
}

INSTANTIATE_TEST_SUITE_P(Minutes, ChangesetsOfOverpass, testing::Values("2360002", "2360003"));

std::string andorra_history() {
    return shared_data("history/andorra.osh.pbf");
}

std::size_t changeset_files_in(const std::string& folder) {
    std::error_code absent;
    return std::distance(std::filesystem::directory_iterator{folder, absent}, {});
}

/// The changesets with an edit in a feed, by osmium.
std::set<std::string> changesets_in_feed(const Mirror& feed, int last) {
    Args command{"osmium", "cat", "-f", "opl,add_metadata=changeset"};
    for (int sequence = 1; sequence <= last; ++sequence) {
        command.push_back(feed.diff_file(sequence));
    }
    std::set<std::string> ids;
    for (const std::string& line : split(run_tool(command))) {
        const std::size_t start = line.find(" c") + 2;
        ids.insert(line.substr(start, line.find(' ', start) - start));
    }
    return ids;
}

// One test, since each route writes 850 MB, and the routes are compared with one another.
TEST(ChangesetsOfAndorra, SuitTheClientsAndAreTheSameByEveryRoute) {
    SKIP_WITHOUT_SHARED_DATA();
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_NODE_PATH");
    const TempDir dir;
    const auto into = [&](const char* name) { return Args{"--osm-api", "none", "--changesets", dir.path(name)}; };

    auto by_day = std::async(std::launch::async, [&] {
        StoreFixture daily;
        daily.make_store(daily.feed().cut(andorra_history(), "2015-01-01", "2017-01-01", 1).base);
        // A run for each of the 731 diffs would take three times as long.
        for (int sequence = 1; sequence <= 731; sequence += 5) {
            daily.feed().announce(sequence);
            ASSERT_TRUE(succeeded(daily.update(into("daily"))));
        }
    });

    StoreFixture monthly;
    monthly.make_store(monthly.feed().cut(andorra_history(), "2015-01-01", "2017-01-01", 30).base);
    const std::set<std::string> ids = changesets_in_feed(monthly.feed(), 25);
    for (const int sequence : {3, 10, 18}) {
        monthly.feed().announce(sequence);
        const std::size_t before = changeset_files_in(dir.path("monthly"));
        Process doomed = monthly.follow(into("monthly"));
        ASSERT_TRUE(eventually([&] { return changeset_files_in(dir.path("monthly")) > before + 20; }));
        doomed.signal(SIGKILL);
        EXPECT_EQ(doomed.wait().status, 128 + SIGKILL);
    }
    monthly.feed().announce(25);
    ASSERT_TRUE(succeeded(monthly.update(into("monthly"))));
    EXPECT_EQ(changeset_files_in(dir.path("monthly")), 2 * ids.size());

    StoreFixture history;
    history.make_store(andorra_history());
    const MockOsmcha osmcha;
    ASSERT_TRUE(succeeded(
        Process{Args{OSMDEX_BINARY, "changeset", "-", "--store", history.store()} + into("backfill") + osmcha.options(),
                {},
                fmt::format("{}", fmt::join(ids, "\n"))}
            .wait()));
    EXPECT_TRUE(same_files(dir.path("backfill"), dir.path("monthly")));
    std::filesystem::remove_all(dir.path("backfill"));

    const Args checked{dir.path("monthly"), dir.write("sent", osmcha.stored().dump())};
    Process even = start_script("clients.js", checked + Args{"0", "2"});
    Process odd = start_script("clients.js", checked + Args{"1", "2"});
    by_day.get();
    EXPECT_TRUE(same_files(dir.path("daily"), dir.path("monthly")));
    std::size_t accepted = 0;
    for (const Outcome& outcome : {even.wait(), odd.wait()}) {
        ASSERT_TRUE(succeeded(outcome));
        accepted += std::stoul(outcome.out);
    }
    EXPECT_EQ(accepted, ids.size());
}

TEST(ChangesetServerAndorra, ReachesS3WholeThroughKillsAndAnOutage) {
    SKIP_WITHOUT_SHARED_DATA();
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
    const TempDir dir;
    const TestBucket bucket;
    Relay relay{TestBucket::endpoint()};
    StoreFixture site;
    site.make_store(site.feed().cut(andorra_history(), "2015-01-01", "2015-04-01", 30).base);
    const auto start = [&](const Args& options) {
        return Process{Args{OSMDEX_BINARY} +
                           site.update_args(options + Args{"--changesets", bucket.location(), "--osm-api", "none"}),
                       TestBucket::settings(relay.url())};
    };
    const auto cut_short = [&] {
        relay.cut_after(1'000'000);
        return eventually([&, before = relay.drops()] { return relay.drops() > before; });
    };
    for (const int sequence : {1, 2}) {
        site.feed().announce(sequence);
        Process doomed = start({"--follow"});
        ASSERT_TRUE(cut_short());
        doomed.signal(SIGKILL);
        doomed.wait();
        relay.mend();
    }
    site.feed().announce(3);
    relay.cut_after(1'000'000);
    EXPECT_TRUE(failed(start({"--retry-for", "1s"}).wait(), 1, {"cannot upload", bucket.name()}));
    Process survivor = start({});
    ASSERT_TRUE(cut_short());
    relay.mend();
    ASSERT_TRUE(succeeded(survivor.wait()));

    const std::set<std::string> ids = changesets_in_feed(site.feed(), 3);
    ASSERT_TRUE(succeeded(
        run_osmdex(Args{"changeset", "--store", site.store(), "--osm-api", "none", "--changesets", dir.path()} +
                   Args{ids.begin(), ids.end()})));
    EXPECT_TRUE(bucket.mirrors(dir.path()));
}

} // namespace
} // namespace osmdex::test
