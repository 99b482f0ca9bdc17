// Overlapping extracts in one index. osmium cuts the extracts, makes their feeds, and says what the result must be.

#include "support/proxy.hpp"
#include "support/random_map.hpp"
#include "support/store.hpp"

#include <fmt/format.h>

#include <csignal>
#include <deque>

namespace osmdex::test {
namespace {

/// A region's extract at each of some times, and the feed that leads from one to the next.
struct CutRegion {
    CutRegion(std::string its_name, std::string its_box) : name{std::move(its_name)}, box{std::move(its_box)} {}

    void cut_next(const std::string& world, const std::string& time, bool names_feed) {
        const std::string header = "--output-header=osmosis_replication_";
        const std::string folder = files.path(std::to_string(extracts.size()));
        std::filesystem::create_directory(folder);
        const std::string file = folder + "/" + name + ".osm.pbf";
        run_tool(Args{"osmium", "extract", "-b", box, world, "-o", file, header + "timestamp=" + time} +
                 (names_feed ? Args{header + "base_url=" + feed.url()} : Args{}));
        if (extracts.empty()) {
            feed.restart(0);
            feed.publish("", time);
        } else {
            feed.write_difference(extracts.back(), file, time);
        }
        extracts.push_back(file);
    }

    std::string name;
    std::string box;
    TempDir files;
    Mirror feed;
    Args extracts;
    int step = 0; ///< the extract that the store should have of it
    bool is_in_store = false;
};

class ServerOverlap : public StoreServerTest {
protected:
    Outcome run(const Args& args) const { return run_osmdex(args + Args{"--store", store()}); }

    /// The newest version of each object that any of the files has.
    std::string merged(const Args& files) const {
        run_tool(Args{"osmium", "merge", "--overwrite", "-o", dir().path("all.osh.pbf")} + files);
        run_tool({"osmium", "time-filter", dir().path("all.osh.pbf"), "--overwrite", "-o", dir().path("all.osm.pbf")});
        return dir().path("all.osm.pbf");
    }
};

TEST_F(ServerOverlap, TwoHalvesOfAndorraEndAsAFreshImport) {
    SKIP_WITHOUT_SHARED_DATA();
    CutRegion west{"west", "1.3,42.3,1.58,42.8"};
    CutRegion east{"east", "1.52,42.3,1.9,42.8"};
    for (const std::string month : {"2013-01", "2013-09", "2014-05", "2015-01", "2015-09", "2016-05", "2017-01"}) {
        const std::string time = month + "-01T00:00:00Z";
        const std::string world = dir().path(month + ".osm.pbf");
        run_tool({"osmium", "time-filter", shared_data("history/andorra.osh.pbf"), time, "-o", world});
        west.cut_next(world, time, false);
        east.cut_next(world, time, false);
    }
    ASSERT_TRUE(succeeded(import_file(west.extracts[0], {east.extracts[0], "--store", store()})));
    // One feed runs to its end before the other begins, and neither is named.
    for (CutRegion* half : {&east, &west}) {
        half->feed.announce(6);
        ASSERT_TRUE(succeeded(run({"update", "--source", half->feed.url()})));
    }
    EXPECT_EQ(status().at("sources").at(0).at("feed"), west.feed.url());
    EXPECT_EQ(status().at("sources").at(1).at("feed"), east.feed.url());
    EXPECT_TRUE(index_equals_file(merged({west.extracts[6], east.extracts[6]})));

    ASSERT_TRUE(succeeded(run({"update", "--drop-source", "west"})));
    EXPECT_TRUE(index_equals_file(east.extracts[6]));
}

using NeighbourFeeds = StoreTest;

TEST_F(NeighbourFeeds, GoToTheirOwnSourcesWhateverTheFilesDates) {
    SKIP_WITHOUT_SHARED_DATA();
    const TempDir folder;
    CutRegion west{"west", "1.3,42.3,1.555,42.8"};
    CutRegion east{"east", "1.55,42.3,1.9,42.8"};
    for (const std::string month : {"2013-01", "2013-04", "2013-07"}) {
        const std::string time = month + "-01T00:00:00Z";
        run_tool({"osmium", "time-filter", shared_data("history/andorra.osh.pbf"), time, "--overwrite", "-o",
                  folder.path("world.osm.pbf")});
        for (CutRegion* half : {&west, &east}) {
            half->cut_next(folder.path("world.osm.pbf"), time, false);
            half->feed.announce(static_cast<int>(half->extracts.size()) - 1);
        }
    }
    for (const auto& [west_step, east_step] : {std::pair{0, 2}, {2, 0}, {0, 1}, {2, 2}}) {
        SCOPED_TRACE(fmt::format("west at {}, east at {}", west_step, east_step));
        make_store(west.extracts[west_step], {east.extracts[east_step], "--replace", "--force"});
        ASSERT_TRUE(succeeded(update({"--source", "west=none", "--source", "east=none"})));
        EXPECT_TRUE(failed(update({"--source", "west=" + east.feed.url(), "--source", "east=" + west.feed.url()}), 1,
                           {"rather than"}));
        ASSERT_TRUE(succeeded(update({"--source", east.feed.url()})));
        EXPECT_EQ(status().at("sources").at(0).at("feed"), nullptr);
        ASSERT_TRUE(succeeded(update({"--source", west.feed.url()})));
        EXPECT_EQ(status().at("sources").at(0).at("feed"), west.feed.url());
        EXPECT_EQ(status().at("sources").at(1).at("feed"), east.feed.url());
    }
    const std::string copy = folder.path("west-newer.osm.pbf");
    run_tool({"osmium", "cat", west.extracts[2], "-f", "pbf,add_metadata=version", "-o", copy});
    EXPECT_TRUE(failed(run_osmdex({"import", copy, "--add", "--store", store()}), 1, {"osmdex update west="}));
}

TEST_F(ServerOverlap, AddingSendsOnlyTheNewDocumentsAndThoseThatItCompletes) {
    start_from("n1 v1 x1 y1\nn2 v1 x2 y1\nw1 v1 Nn1,n2\nw2 v1 Nn1,n2,n3");
    const std::string next = write_osm(dir().path("next.osm"), dated("n2 v1 x2 y1\nn3 v1 x3 y1 Tnew_key=1", day(-1)));
    const BulkProxy proxy;
    ASSERT_TRUE(succeeded(run({"import", next, "--add", "--url", proxy.url()})));
    Names sent;
    for (const Request& bulk : proxy.bulks()) {
        for (const BulkItem& item : bulk_items(bulk)) {
            sent.insert(split(item.index.substr(alias().size()), '-').at(1) + "/" + item.id);
        }
    }
    EXPECT_EQ(sent, (Names{"node/3", "way/2"}));
    EXPECT_EQ(found(term_query("tags.new_key", "1")), Names{"node/3"});
}

TEST_F(ServerOverlap, AnAddedHistoryReachesTheHistoryIndex) {
    const auto history = [&](const std::string& name, int id) {
        return write_osm(
            dir().path(name + ".osh.pbf"),
            fmt::format("n{0} v1 c1 t{1} x{0} y1 Ta=1\nn{0} v2 c2 t{2} x{0} y1 Ta=2\n", id, day(id), day(id + 10)));
    };
    ASSERT_TRUE(succeeded(import_file(history("one", 1), {"--store", store(), "--history"})));
    EXPECT_TRUE(failed(run({"import", feed().extract("n3 v1 x3 y3"), "--add"}), 1, {"history"}));
    ASSERT_TRUE(succeeded(run({"import", history("two", 2), "--add"})));
    const Args count = {OSMDEX_BINARY, "stats", "count", "--filter", "a=1", "--time", day(5), "--format", "csv"};
    for (const Args& from : {Args{"--store", store()}, Args{"--url", cluster_url(), "--index", alias()}}) {
        EXPECT_EQ(split(run_tool(count + from)).at(1), day(5) + ",2") << from[0];
    }
}

class ServerRandomOverlap : public ServerOverlap, public testing::WithParamInterface<unsigned> {
protected:
    static constexpr int last_step = 8;

    void cut_regions() {
        m_regions.emplace_back("west", "7.0,43.0,7.03,43.1");
        m_regions.emplace_back("east", "7.02,43.0,7.05,43.1");
        m_regions.emplace_back("south", "7.0,43.0,7.1,43.02");
        RandomMap map{GetParam(), FeedKind::planet};
        for (int step = 0; step <= last_step; ++step, map.next_diff(120)) {
            const std::string world = write_osm(dir().path("world.osm.pbf"), map.opl());
            std::ranges::for_each(m_regions, [&](CutRegion& region) { region.cut_next(world, day(step), true); });
        }
    }

    int pick(int limit) { return static_cast<int>(m_random() % static_cast<unsigned>(limit)); }

    /// Half the time, it is first killed a few times. Then it is given again, as an operator would.
    void perform(const Args& command) {
        m_log += fmt::format("{}\n", fmt::join(command, " "));
        for (int kills = pick(2) * 3; kills > 0; --kills) {
            Process process{Args{OSMDEX_BINARY} + command + Args{"--store", store()}};
            std::this_thread::sleep_for(std::chrono::milliseconds(10 + pick(70)));
            process.signal(SIGKILL);
        }
        ASSERT_TRUE(succeeded(run(command))) << m_log;
    }

    void take_a_random_step() {
        CutRegion& region = m_regions.at(pick(3));
        const int action = pick(6);
        if (!region.is_in_store) {
            region.is_in_store = true;
            region.step = pick(last_step / 2);
            region.feed.announce(region.step);
            return perform({"import", "--add", region.extracts.at(region.step)});
        }
        if (action == 0 && std::ranges::count(m_regions, true, &CutRegion::is_in_store) > 1) {
            region.is_in_store = false;
            return perform({"update", "--drop-source", region.name});
        }
        region.step = std::min(region.step + 1 + pick(2), last_step);
        region.feed.announce(region.step);
        perform(action == 1 ? Args{"update", region.name + "=" + region.extracts.at(region.step)} : Args{"update"});
    }

    std::string expected() const {
        Args files;
        for (const CutRegion& region : m_regions) {
            if (region.is_in_store) {
                files.push_back(region.extracts.at(region.step));
            }
        }
        return merged(files);
    }

    std::deque<CutRegion>& regions() { return m_regions; }
    const std::string& commands() const { return m_log; }

private:
    std::mt19937 m_random{GetParam()};
    std::deque<CutRegion> m_regions;
    std::string m_log;
};

TEST_P(ServerRandomOverlap, AnyOrderOfFeedsAddsRefreshesAndKillsEndsAsAFreshImport) {
    cut_regions();
    regions()[0].is_in_store = true;
    ASSERT_TRUE(succeeded(import_file(regions()[0].extracts[0], {"--store", store()})));
    for (int step = 0; step < 20; ++step) {
        ASSERT_NO_FATAL_FAILURE(take_a_random_step());
        // While the sources are at different times, an object's version may be ahead, but it is the same objects.
        ASSERT_EQ(status().at("objects"), Json(osmium_counts(expected()))) << commands();
    }
    for (CutRegion& region : regions()) {
        region.feed.announce(region.step = last_step);
    }
    ASSERT_NO_FATAL_FAILURE(perform({"update"}));
    EXPECT_TRUE(index_equals_file(expected())) << commands();
}

INSTANTIATE_TEST_SUITE_P(, ServerRandomOverlap, testing::Range(1U, 5U));

} // namespace
} // namespace osmdex::test
