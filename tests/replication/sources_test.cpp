// Several sources in one store: which feed serves which, and that none skips an edit. None of this needs a cluster.

#include "support/store.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

class SeveralSources : public StoreTest {
protected:
    /// An extract with a time in its header if one is given, and with the feed's URL if one is.
    std::string extract(const std::string& name, const std::string& opl, const std::string& time = day(0),
                        const Mirror* named_feed = nullptr) const {
        const std::string header = "--output-header=osmosis_replication_";
        const Args options = (time.empty() ? Args{} : Args{header + "timestamp=" + time}) +
                             (named_feed != nullptr ? Args{header + "base_url=" + named_feed->url()} : Args{});
        return write_osm(m_files.path(name + ".osm.pbf"), dated(opl, day(-1)), options);
    }

    /// Two regions far apart, with the nodes 1 and 2.
    void make_west_and_east(const Mirror* west_feed = nullptr, const Mirror* east_feed = nullptr) const {
        make_store(extract("west-latest", "n1 v1 x1 y1 Tname=a", day(0), west_feed),
                   {extract("east-200101", "n2 v1 x50 y1 Tname=b", day(0), east_feed)});
    }

    Outcome run(const std::string& command, const Args& options = {}) const {
        return run_osmdex(Args{command, "--store", store()} + options);
    }

    Json source(const std::string& name) const {
        for (const Json sources = status().at("sources"); const Json& one : sources) {
            if (one.at("name") == name) {
                return one;
            }
        }
        return {};
    }

    /// The values of `name` that the store has now, as "a b".
    std::string names() const {
        Args found;
        const std::string table = run_tool({OSMDEX_BINARY, "stats", "count", "--store", store(), "--filter", "name=*",
                                            "--group-by", "tag:name", "--format", "csv"});
        for (const std::string& line : split(table)) {
            if (const Args cells = split(line, ','); cells[1].starts_with("name=") && cells[2] != "0") {
                found.push_back(cells[1].substr(5));
            }
        }
        std::ranges::sort(found);
        return fmt::format("{}", fmt::join(found, " "));
    }

    Mirror& west() { return feed(); }
    Mirror& east() { return m_east; }
    const TempDir& files() const { return m_files; }

private:
    TempDir m_files;
    Mirror m_east;
};

TEST_F(SeveralSources, EachFollowsTheFeedThatItsFileNamesFromItsOwnPlace) {
    make_west_and_east(&west(), &east());
    west().publish("n1 v2 x1 y1 Tname=c");
    west().publish("");
    west().publish("");
    east().publish("n2 v2 x50 y1 Tname=d");
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "c d");
    EXPECT_EQ(source("west").at("sequence"), 3);
    EXPECT_EQ(source("east").at("sequence"), 1);
    EXPECT_EQ(source("east").at("region"), (Json{50.0, 1.0, 50.0, 1.0}));
    EXPECT_EQ(status().at("timestamp"), day(1));
    EXPECT_EQ(status().at("sequence"), nullptr);
    EXPECT_THAT(run("status").out, HasSubstr("50,1,50,1"));
}

TEST_F(SeveralSources, AFeedWithoutANameGoesToWhereItsEditsLie) {
    make_west_and_east();
    west().publish("n1 v2 x1 y1 Tname=c");
    west().publish("");
    east().publish("n2 v2 x50 y1 Tname=d");
    east().publish("");
    const Outcome first = run("update", {"--source", west().folder()});
    ASSERT_TRUE(succeeded(first));
    EXPECT_THAT(first.err, HasSubstr("east follows no feed"));
    ASSERT_TRUE(succeeded(run("update", {"--source", east().folder()})));
    EXPECT_EQ(names(), "c d");
    EXPECT_EQ(source("west").at("feed"), west().folder());
}

TEST_F(SeveralSources, TheSharedCaseOfTwoFeedsEndsWithBothEdits) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string folder = shared_data("../cases/two-feeds/");
    make_store(folder + "a.osm.pbf", {folder + "b.osm.pbf"});
    ASSERT_TRUE(succeeded(run("update", {"--source", folder + "feed-b", "--source", folder + "feed-a"})));
    EXPECT_EQ(names(), "A-new B-new");
}

TEST_F(SeveralSources, AFeedInDoubtIsRefusedUntilItIsNamed) {
    make_store(extract("one", "n1 v1 x1 y1 Tname=a"), {extract("two", "n1 v1 x1 y1 Tname=a\nn2 v1 x2 y2")});
    feed().publish("n1 v2 x1 y1 Tname=b");
    EXPECT_TRUE(failed(update(), 1, {"but also in", "--source NAME="}));
    EXPECT_TRUE(failed(update({"--source", "three=" + feed().url()}), 2, {"no source \"three\"", "one, two"}));
    ASSERT_TRUE(succeeded(update({"--source", "one=" + feed().url(), "--source", "two=" + feed().url()})));
    EXPECT_EQ(names(), "b");
    EXPECT_EQ(status().at("sequence"), 1);
}

TEST_F(SeveralSources, AnotherCountrysFeedIsRefusedAndLeavesNoTrace) {
    make_store(extract("west", "n1 v1 x1 y1 Tname=a", day(0), &west()));
    west().publish("n1 v2 x1 y1 Tname=b");
    east().publish("n2 v2 x50 y1 Tname=x");
    east().publish("");
    EXPECT_TRUE(failed(run("update", {"--source", east().url()}), 1, {"fits no source"}));
    EXPECT_TRUE(failed(run("update", {"--source", "west=" + east().url()}), 1, {"lies in west", "--force"}));
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "b");
}

TEST_F(SeveralSources, AWrongFeedThatHadNoEditsCostsNone) {
    make_store(extract("west", "n1 v1 x1 y1 Tname=a"));
    west().publish("n1 v2 x1 y1 Tname=b");
    west().publish("");
    east().publish("");
    east().publish("");
    ASSERT_TRUE(succeeded(run("update", {"--source", east().url()})));
    east().publish("n2 v2 x50 y1 Tname=x");
    EXPECT_TRUE(failed(run("update"), 1, {"fits no source"}));
    ASSERT_TRUE(succeeded(run("update", {"--source", west().url()})));
    EXPECT_EQ(names(), "b");
}

TEST_F(SeveralSources, AFeedThatCoveredOnlyAPartCostsNoEdit) {
    make_store(extract("both", "n1 v1 x1 y1 Tname=a\nn2 v1 x50 y1 Tname=b"));
    west().publish("n1 v2 x1 y1 Tname=c");
    east().publish("n2 v2 x50 y1 Tname=d");
    EXPECT_TRUE(failed(run("update", {"--source", west().url(), "--source", east().url()}), 1, {"follows one feed"}));
    ASSERT_TRUE(succeeded(run("update", {"--source", west().url()})));
    ASSERT_TRUE(succeeded(run("update", {"--source", east().url()})));
    EXPECT_EQ(names(), "c d");
}

TEST_F(SeveralSources, AFileWithoutATimeMovesNoOthersStart) {
    feed().publish("n1 v2 x1 y1 Tname=c");
    for (int day = 2; day <= 7; ++day) {
        feed().publish("");
    }
    feed().publish("n2 v2 x50 y1 Tname=d");
    make_store(extract("west", "n1 v1 x1 y1 Tname=a"), {extract("east", "n2 v1 x50 y1 Tname=b t" + day(7), "")});
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(names(), "c d");
    EXPECT_EQ(status().at("sequence"), 8);
}

TEST_F(SeveralSources, AFeedThatIsNumberedAnewIsFollowedByTime) {
    // Below the old number, at it, and past it.
    for (const int first : {0, 3, 4, 50}) {
        SCOPED_TRACE(first);
        feed().restart(5);
        feed().publish("", day(0));
        make_store(extract("west", "n1 v1 x1 y1 Tname=a", day(0), &feed()), {"--replace"});
        ASSERT_TRUE(succeeded(run("update")));
        feed().restart(first);
        feed().publish("", day(0));
        feed().publish("n2 v1 x1 y1 Tname=b", day(1));
        feed().publish("n3 v1 x1 y1 Tname=c", day(2));
        ASSERT_TRUE(succeeded(run("update")));
        EXPECT_EQ(names(), "a b c");
    }
}

TEST_F(SeveralSources, AFeedThatIsNumberedAnewAfterAGapStaysRefused) {
    feed().publish("");
    feed().publish("");
    make_store(extract("west", "n1 v1 x1 y1 Tname=a", day(0), &feed()));
    ASSERT_TRUE(succeeded(run("update")));
    feed().restart(0);
    for (int sequence = 0; sequence < 5; ++sequence) {
        feed().publish("n2 v1 x1 y1 Tname=b", day(10 + sequence));
        EXPECT_TRUE(failed(run("update"), 1, {"edits would be missed", "newer extract"})) << sequence;
    }
    ASSERT_TRUE(succeeded(run("update", {extract("west", "n1 v2 x1 y1 Tname=c", day(12))})));
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "b c");
}

TEST_F(SeveralSources, OneThatIsDownHoldsUpNoOther) {
    make_west_and_east(&west(), &east());
    west().set_down(true);
    west().publish("n1 v2 x1 y1 Tname=c");
    east().publish("n2 v2 x50 y1 Tname=d");
    EXPECT_TRUE(failed(run("update", {"--retry-for", "0s"}), 1, {west().url()}));
    EXPECT_EQ(names(), "a d");

    const std::string port = std::to_string(DeadPort().number());
    Process follower{{OSMDEX_BINARY, "update", "--store", store(), "--follow", "--interval", "1s", "--retry-for", "0s",
                      "--listen", port}};
    east().publish("n2 v3 x50 y1 Tname=e");
    ASSERT_TRUE(eventually([&] { return names() == "a e" && follower.err().contains("trying again"); }))
        << follower.err();
    const std::string metrics = send_request("http://127.0.0.1:" + port, {"GET", "/metrics"}).body;
    EXPECT_THAT(metrics, HasSubstr("osmdex_sequence{source=\"east\"} 2\n"));
    EXPECT_THAT(metrics, HasSubstr("osmdex_source_lag_seconds{source=\"west\",region=\"1,1,1,1\"} "));
    EXPECT_THAT(metrics, HasSubstr("osmdex_up{part=\"feed:west\"} 0\n"));
    west().set_down(false);
    EXPECT_TRUE(eventually([&] { return names() == "c e"; })) << follower.err();
    follower.signal(SIGTERM);
    EXPECT_TRUE(succeeded(follower.wait()));
}

TEST_F(SeveralSources, ThePlanetsFeedServesAll) {
    make_west_and_east();
    feed().publish("n1 v2 x1 y1 Tname=c\nn5 v1 x-100 y40\nn6 v1 x100 y40\nn7 v1 x140 y-30\nn8 v1 x-60 y-30");
    EXPECT_TRUE(failed(update(), 1, {"planet", "--region"}));
    ASSERT_TRUE(succeeded(update({"--region", "0,0,51,2"})));
    feed().publish("n2 v2 dD c5\nn9 v1 x50 y1 Tname=e");
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "c e");
    ASSERT_TRUE(succeeded(run("update", {"--drop-source", "east"})));
    EXPECT_EQ(names(), "c");
}

TEST_F(SeveralSources, OptionsAboutASequenceNeedAName) {
    make_west_and_east(&west(), &east());
    west().publish("n1 v2 c11 x1 y1 Tname=c");
    east().publish("n2 v2 c22 x50 y1 Tname=d");
    east().publish("n3 v1 c33 x50 y1 Tname=e");
    EXPECT_TRUE(failed(run("update", {"--after-sequence", "1"}), 2, {"NAME=1"}));
    EXPECT_TRUE(
        failed(run("update", {"--queue", "redis://127.0.0.1:" + std::to_string(DeadPort().number())}), 2, {"several"}));
    ASSERT_TRUE(succeeded(run("update", {"--after-sequence", "east=1"})));
    EXPECT_EQ(names(), "b c e");
    ASSERT_TRUE(succeeded(run("update", {"--after-sequence", "east=0"})));
    EXPECT_TRUE(failed(run("changeset", {"--sequence", "1", "--osm-api", "none"}), 2, {"NAME=1"}));
    EXPECT_THAT(run("changeset", {"--sequence", "west=1", "--osm-api", "none"}).out, HasSubstr("\"11\""));
    EXPECT_THAT(run("changeset", {"--sequence", "east=1", "--osm-api", "none"}).out, HasSubstr("\"22\""));
}

TEST_F(SeveralSources, WhatLeavesOneExtractStaysWhileAnotherHoldsIt) {
    const std::string shared = "n3 v1 x2 y1 Tname=s t" + day(-1);
    make_store(extract("west", "n1 v1 x1 y1 Tname=a\n" + shared, day(0), &west()),
               {extract("east", "n2 v1 x3 y1 Tname=b\n" + shared, day(0), &east())});
    west().publish(shared + " dD");
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "a b s");
    ASSERT_TRUE(succeeded(run("store", {"compact"})));
    east().publish(shared + " dD");
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "a b");
}

TEST_F(SeveralSources, AFeedThatIsBehindDoesNotBringBackWhatAMapperDeleted) {
    make_west_and_east(&west(), &east());
    const std::string created = "n3 v1 c1 x25 y1 Tname=s";
    west().publish(created);
    west().publish("n3 v2 c2 dD");
    ASSERT_TRUE(succeeded(run("update")));
    const Json versions = status().at("versions");
    east().publish(created);
    ASSERT_TRUE(succeeded(run("update")));
    east().publish("n3 v2 c2 dD");
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(status().at("versions"), versions);
}

TEST_F(SeveralSources, AFileFromWithinADiffsPeriodLosesNoDeletion) {
    make_store(extract("west", "n1 v1 x1 y1 Tname=a\nn2 v2 x1 y1 Tname=b t" + day(0.2), day(0.5), &feed()));
    feed().publish("n2 v1 dD t" + day(-1));
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "a");
}

TEST_F(SeveralSources, ANewerExtractIsComparedAndAnOlderOrSmallerOneRefused) {
    const std::string kept = "n1 v1 x1 y1 Tname=a\n";
    make_store(extract("town", kept + "n2 v1 x1 y1 Tname=b\nn3 v1 x1 y1 Tname=c"));
    const std::string newer = kept + dated("n2 v2 x1 y1 Tname=d\nn4 v1 x1 y1 Tname=e", day(1));
    ASSERT_TRUE(succeeded(run("update", {extract("export", newer, day(2))})));
    EXPECT_EQ(names(), "a d e");
    EXPECT_EQ(source("town").at("timestamp"), day(2));

    const std::string older = kept + "n2 v1 x1 y1 Tname=b\nn3 v1 x1 y1 Tname=c";
    EXPECT_TRUE(failed(run("update", {extract("export", older, day(0))}), 1, {"older", "--force"}));
    EXPECT_TRUE(failed(run("update", {extract("export", older, "")}), 1, {"older", "--force"}));
    EXPECT_TRUE(failed(run("update", {extract("export", kept, day(3))}), 1, {"2 of the 3", "--force"}));
    EXPECT_EQ(names(), "a d e");
    ASSERT_TRUE(succeeded(run("update", {extract("export", older, day(0)), "--force"})));
    EXPECT_EQ(names(), "a b c");
    feed().publish(newer);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(names(), "a c d e");
}

TEST_F(SeveralSources, AnOldFileWithoutATimeDoesNotUndoADeletion) {
    const std::string old = extract("town", "n1 v1 x1 y1 Tname=a\nn2 v1 x1 y1 Tname=b\nn3 v1 x1 y1 Tname=c", "");
    make_store(old);
    feed().publish("n2 v1 dD t" + day(-1));
    ASSERT_TRUE(succeeded(update({"--after-sequence", "0"})));
    EXPECT_TRUE(failed(run("update", {old}), 1, {"seems older", "node/2"}));
    EXPECT_EQ(names(), "a c");
}

TEST_F(SeveralSources, APlainExtractLeavesNoGapInAHistory) {
    make_store(write_osm(files().path("town.osh.pbf"),
                         "n1 v1 x1 y1 Tname=a t" + day(-9) + "\nn1 v2 x1 y1 Tname=b t" + day(-5) + "\n"));
    const std::string newer = extract("town", "n1 v9 x1 y1 Tname=c");
    EXPECT_TRUE(failed(run("update", {newer}), 1, {"history", "--force"}));
    ASSERT_TRUE(succeeded(run("update", {newer, "--force"})));
    EXPECT_TRUE(failed(run("stats", {"count", "--time", day(-3)}), 1, {"before this data's history"}));
}

TEST_F(SeveralSources, ASourceCanBeNamedAndGiveUpItsFeed) {
    make_store("left=" + extract("west", "n1 v1 x1 y1", day(0), &west()),
               {extract("east", "n2 v1 x50 y1", day(0), &east())});
    west().set_down(true);
    ASSERT_TRUE(succeeded(run("update", {"--source", "left=none"})));
    EXPECT_EQ(source("left").at("feed"), nullptr);
    EXPECT_TRUE(succeeded(run("update")));
}

TEST_F(SeveralSources, ARefreshKeepsLocalEditsAndNeedsNoMetadata) {
    make_store(extract("town", "n1 v1 x1 y1 Tname=a\nn2 v1 x1 y1 Tname=b"));
    ASSERT_TRUE(succeeded(run("update", {files().write("mine.osc", R"(<osmChange version="0.6" generator="JOSM">
<create><node id="-1" lat="1" lon="1"><tag k="name" v="m"/></node></create>
<modify><node id="1" version="1" lat="1" lon="1"><tag k="name" v="n"/></node></modify></osmChange>)")})));
    ASSERT_TRUE(succeeded(run("update", {extract("town", "n1 v1 x1 y1 Tname=a\nn2 v1 x1 y1 Tname=b", day(1))})));
    EXPECT_EQ(names(), "b m n");

    make_store(write_osm(files().path("bare.osm"), "n1 x1 y1 Tname=a\nn2 x1 y1 Tname=b\n"), {"--replace"});
    for (const std::string name : {"c", "d"}) {
        ASSERT_TRUE(succeeded(
            run("update", {write_osm(files().path("bare.osm"), "n1 x1 y1 Tname=a\nn2 x1 y1 Tname=" + name + "\n")})));
        EXPECT_EQ(names(), "a " + name);
    }
}

TEST_F(SeveralSources, AnAdditionThatFailsHalfwayLeavesNothing) {
    make_store(extract("town", "n1 v1 x1 y1 Tname=a\nw-1 Nn1"));
    std::string many;
    for (int id = 2; id <= 20'000; ++id) {
        many += fmt::format("n{} v1 x2 y2\n", id);
    }
    const Json before = status();
    const Args add = {"--add", "--memory", "16MB"};
    EXPECT_TRUE(failed(run("import", add + Args{extract("next", many + "w-1 Nn2,n3")}), 1, {"way/-1"}));
    EXPECT_EQ(status().at("sources").size(), 1);
    EXPECT_EQ(status().at("bytes"), before.at("bytes"));
    ASSERT_TRUE(succeeded(run("import", add + Args{extract("next", many)})));
    EXPECT_EQ(status().at("objects").at("node"), 20'000);
    EXPECT_GT(status().at("commit"), 1);
    ASSERT_TRUE(succeeded(run("update", {"--drop-source", "next", "--memory", "16MB"})));
    EXPECT_EQ(status().at("objects"), before.at("objects"));
    EXPECT_TRUE(succeeded(run("store", {"check"})));
}

TEST_F(SeveralSources, MistakesInAddingAndDroppingAreRefused) {
    make_store(extract("town", "n1 v1 x1 y1 Tname=a"), {"--region", "0,0,2,2"});
    const std::string next = extract("next", "n2 v1 x50 y1 Tname=b");
    EXPECT_TRUE(failed(run("import", {"--add", next}), 1, {"--region"}));
    EXPECT_TRUE(failed(run("import", {"--add", next, "--skip-untagged"}), 2, {"first import"}));
    EXPECT_TRUE(failed(run("import", {"--add", next, "--replace"}), 2, {"--replace"}));
    EXPECT_TRUE(failed(run("import", {"--add", extract("town", "n1 v2 x1 y1", day(1))}), 1, {"osmdex update town="}));
    EXPECT_TRUE(failed(run("update", {"--drop-source", "town"}), 1, {"only source"}));
    ASSERT_TRUE(succeeded(run("import", {"--add", "east=" + next, "--region", "none"})));
    EXPECT_TRUE(failed(run("update", {"--drop-source", "next"}), 2, {"town, east"}));
    EXPECT_TRUE(
        failed(run_osmdex({"update", "--store", store()}, {{"OSMDEX_DROP_SOURCE", "east"}}), 2, {"command line"}));
    EXPECT_TRUE(failed(run("update", {extract("third", "n3 v1 x9 y9")}), 1, {"not clear which source"}));
    EXPECT_EQ(names(), "a b");
}

TEST_F(SeveralSources, AReplacedStoreKeepsEachSourcesFeed) {
    make_west_and_east();
    west().publish("n1 v2 x1 y1 Tname=c");
    east().publish("n2 v2 x50 y1 Tname=d");
    ASSERT_TRUE(succeeded(run("update", {"--source", west().url(), "--source", east().url()})));
    make_store(extract("east", "n2 v1 x50 y1 Tname=b"), {extract("west", "n1 v1 x1 y1 Tname=a"), "--replace"});
    ASSERT_TRUE(succeeded(run("update")));
    EXPECT_EQ(names(), "c d");
}

} // namespace
} // namespace osmdex::test
