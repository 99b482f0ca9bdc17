// What a changeset holds, in each format, and how to ask for it again.

#include "fixture.hpp"
#include "support/browser.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using ChangesetContent = ChangesetTest;
using ChangesetBackfill = ChangesetTest;

/// The longitudes of a way's nodes, as "1 2".
std::string longitudes_of(const Json& way) {
    std::vector<double> found;
    for (const Json& node : way.at("nodes")) {
        found.push_back(std::stod(node.value("lon", "nan")));
    }
    return fmt::format("{}", fmt::join(found, " "));
}

class ChangesetsInOneDiff : public ChangesetTest, public testing::WithParamInterface<double> {};

TEST_P(ChangesetsInOneDiff, HoldOnlyTheirOwnVersions) {
    add_diff(fmt::format("w1 v2 c10 t{} Ta=10 Nn1,n2\nw1 v3 c11 t{} Ta=11 Nn1,n2\nw2 v2 c12 t{} Ta=12 Nn3,n4", day(0.5),
                         day(0.5 + GetParam()), day(0.5 + GetParam() / 2)));
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify way/1 v1>v2"));
    EXPECT_THAT(outline(11), ElementsAre("modify way/1 v2>v3"));
    EXPECT_THAT(outline(12), ElementsAre("modify way/2 v1>v2"));
    EXPECT_EQ(written(11)["elements"][0]["old"]["tags"], Json({{"a", "10"}}));
}

TEST_P(ChangesetsInOneDiff, ShowOnlyTheirOwnMoves) {
    add_diff(fmt::format("n3 v2 c10 t{} x5 y2\nn4 v2 c11 t{} x6 y2", day(0.5), day(0.5 + GetParam())));
    ASSERT_TRUE(succeeded(publish()));
    for (const auto& [id, before, after] : {std::tuple{10, "1 2", "5 2"}, {11, "5 2", "5 6"}}) {
        const Json way = written(id)["elements"].at(1);
        EXPECT_EQ(longitudes_of(way["old"]), before);
        EXPECT_EQ(longitudes_of(way), after);
    }
}

INSTANTIATE_TEST_SUITE_P(HoursApartOrInOneSecond, ChangesetsInOneDiff, testing::Values(0.2, 0.0));

TEST_F(ChangesetContent, ATagAddedAndRemovedAcrossDiffsIsOneEntry) {
    add_diff("w2 v2 c9 Ta=b Nn3,n4");
    add_diff("w2 v3 c10 Ta=b,name=X Nn3,n4");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify way/2 v2>v3"));
    add_diff("w2 v4 c10 Ta=b Nn3,n4");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify way/2 v2>v4"));
    EXPECT_EQ(written(10)["elements"][0]["tags"], Json({{"a", "b"}}));
}

TEST_F(ChangesetContent, AMoveReshapesParentsAndATagDoesNot) {
    add_diff("n1 v2 c10 x1.5 y1");
    add_diff("n1 v3 c11 Tbarrier=gate x1.5 y1");
    ASSERT_TRUE(succeeded(publish()));
    ASSERT_THAT(outline(10), ElementsAre("modify node/1 v1>v2", "indirect way/1 v1>v1", "indirect relation/1 v1>v1"));
    const Json relation = written(10)["elements"][2];
    EXPECT_EQ(relation["changeset"], "1");
    EXPECT_EQ(longitudes_of(relation["old"]["members"][0]), "1 2");
    EXPECT_EQ(longitudes_of(relation["members"][0]), "1.5 2");
    EXPECT_THAT(outline(11), ElementsAre("modify node/1 v2>v3"));
}

TEST_F(ChangesetContent, AnotherChangesetsMoveBetweenTwoTagEditsReshapesNothing) {
    add_diff("n1 v2 c10 Ta=1 x1 y1");
    add_diff("n1 v3 c11 Ta=1 x1.5 y1");
    add_diff("n1 v4 c10 Ta=2 x1.5 y1");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify node/1 v1>v4"));
}

TEST_F(ChangesetContent, AWayThatTookANodeAfterItsMoveIsNotReshaped) {
    add_diff("n1 v2 c10 x1.5 y1");
    add_diff("w2 v2 c11 Nn3,n4,n1");
    add_diff("n1 v3 c10 Ta=b x1.5 y1");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify node/1 v1>v3", "indirect way/1 v1>v1", "indirect relation/1 v1>v1"));
}

TEST_F(ChangesetContent, AMemberFromAHigherChangesetInTheSameSecondHasItsPlace) {
    add_diff("n5 v1 c11 x5 y5\nw3 v1 c10 Nn4,n5");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_EQ(longitudes_of(written(10)["elements"].at(0)), "2 5");
    EXPECT_FALSE(written(10)["metadata"].contains("incomplete"));
}

TEST_F(ChangesetContent, OnlyTheEndsOfAnObjectsEditsCount) {
    add_diff("n5 v1 c10 x5 y5\nn5 v2 c10 dD\nn6 v1 c10 x6 y6\nn6 v2 c10 x7 y7\nw2 v2 c10 Ta=b Nn3,n4\nw2 v3 c10 dD");
    add_diff("w2 v4 c11 Nn3,n4");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("create node/6 v2", "delete way/2 v1>v3"));
    EXPECT_THAT(outline(11), ElementsAre("create way/2 v4"));
    EXPECT_FALSE(written(10)["metadata"].contains("incomplete"));
    EXPECT_FALSE(written(11)["metadata"].contains("incomplete"));
}

TEST_F(ChangesetContent, JsonIsTheServicesByteForByte) {
    MockOsmApi api;
    api.set_xml(10,
                R"(<changeset id="10" created_at="2020-01-01T12:00:00Z" open="true" min_lat="0.0000000" )"
                R"(min_lon="0.0000001" max_lat="1.5000000" max_lon="2.0000000"><tag k="a" v="&quot;"/></changeset>)");
    add_diff("n5 v1 c10 t2020-01-01T12:00:00Z Tshop=tea x2 y-0.5\nr1 v2 c10 t2020-01-01T12:00:00Z dD");
    ASSERT_TRUE(succeeded(publish(api.options())));
    const std::string by = R"("timestamp":"2020-01-01T12:00:00Z","changeset":"10","uid":"7","user":"ann",)";
    EXPECT_EQ(
        read_file(out() + "/10.json"),
        R"({"elements":[{"id":"5","lat":"-0.5000000","lon":"2.0000000","version":"1",)" + by +
            R"("action":"create","type":"node","tags":{"shop":"tea"}},)"
            R"({"id":"1","visible":"false","version":"2",)" +
            by +
            R"("old":{"id":"1","version":"1","timestamp":"2019-12-31T00:00:00Z","changeset":"1",)"
            R"("action":"delete","type":"relation","tags":{"route":"foot"},"members":[{"type":"way","ref":"1",)"
            R"("role":"","nodes":[{"lat":"1.0000000","lon":"1.0000000"},{"lat":"1.0000000","lon":"2.0000000"}]}]},)"
            R"("action":"delete","type":"relation","tags":{},"members":[]}],)"
            R"("metadata":{"id":"10","created_at":"2020-01-01T12:00:00Z","open":"true","min_lat":"0",)"
            R"("min_lon":"1e-7","max_lat":"1.5","max_lon":"2",)"
            R"("bbox":{"left":"1e-7","bottom":"0","right":"2","top":"1.5"},"tag":[{"k":"a","v":"\""}]}})");
}

TEST_F(ChangesetContent, GapsAreMarkedIncomplete) {
    MockOsmApi api;
    add_diff("n1 v3 c10 Ta=b x1 y1\nn5 v1 c12 x5 y5\nn6 v1 c13 x6 y6\nn7 v1 c14 x7 y7\nw3 v1 c11 Nn3,n4,n99");
    api.set_closed(12, 2);
    api.set_xml(13, R"(<changeset id="13" created_at="2019-12-31T23:00:00Z" open="true"/>)");
    api.set_closed(14, 1);
    ASSERT_TRUE(succeeded(publish(api.options())));
    for (const int id : {10, 11, 12, 13, 14}) {
        EXPECT_EQ(written(id)["metadata"].value("incomplete", false), id != 14) << id;
    }
    EXPECT_EQ(written(11)["elements"][0]["nodes"][2], Json({{"ref", "99"}}));
}

TEST_F(ChangesetContent, ReachingOutsideTheRegionIsIncomplete) {
    add_diff("n5 v1 c10 x1 y1\nn6 v1 c10 x50 y50\nn7 v1 c11 x2 y2\nn8 v1 c12 x60 y60");
    ASSERT_TRUE(succeeded(publish({"--region", "0,0,3,3"})));
    EXPECT_THAT(outline(10), ElementsAre("create node/5 v1"));
    EXPECT_TRUE(written(10)["metadata"].value("incomplete", false));
    EXPECT_FALSE(written(11)["metadata"].contains("incomplete"));

    add_diff("n9 v1 c11 x50 y50\nn10 v1 c12 x60 y60");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_TRUE(written(11)["metadata"].value("incomplete", false));
    EXPECT_FALSE(std::filesystem::exists(out() + "/12.json"));
}

TEST_F(ChangesetContent, ClientsReadTheOddOnes) {
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_NODE_PATH");
    MockOsmApi api;
    MockOsmcha osmcha;
    api.set_closed(10, 1); // No tags and no box.
    add_diff("n1 v2 c14 Tname=%22%%3c%%26%%a%%9%%1f600%,__a=%5c% x1.5 y1\nn5 v1 c15 x5 y5\nn5 v2 c15 dD\n"
             "w3 v1 c10 Tbuilding=yes N\nw4 v1 c11 Nn3\nw5 v1 c11 Nn3,n98,n99\nw6 v1 c11 Tbuilding=yes Nn3,n98,n99,n3\n"
             "r2 v1 c12 Mr3@,r2@self\nr3 v1 c12 Mr2@,w1@\nr4 v1 c13 Mw3@,w4@,w99@,n99@\nr5 v1 c13 M");
    add_diff("w3 v2 c16 dD\nr2 v2 c16 dD\nr5 v2 c16 dD");
    ASSERT_TRUE(succeeded(publish(api.options() + osmcha.options())));
    EXPECT_EQ(written(10)["elements"].at(0)["nodes"], Json::array());
    EXPECT_THAT(outline(12), ElementsAre("create relation/2 v1", "create relation/3 v1"));
    EXPECT_THAT(outline(15), IsEmpty());
    const Outcome clients = start_script("clients.js", {out(), scratch().write("sent", osmcha.stored().dump())}).wait();
    EXPECT_TRUE(succeeded(clients));
    EXPECT_EQ(clients.out, "7\n");
}

TEST_F(ChangesetContent, AFeedWithoutChangesetIdsIsRefused) {
    feed().publish("n1 v2 x3 y3");
    EXPECT_TRUE(failed(publish(), 1, {"no changeset ids", "Geofabrik"}));
    EXPECT_EQ(status().at("sequence"), 0);
    EXPECT_TRUE(succeeded(update({"--drop-output", "changesets"})));
    EXPECT_TRUE(failed(changeset({"--sequence", "1"}), 1, {"no changeset ids"}));
}

TEST_F(ChangesetContent, ThePageDrawsBothSidesAndListsTagChanges) {
    add_diff("n1 v2 c10 x1.5 y1.5\nw1 v2 c10 Thighway=path,surface=sand,name=</script><img%20%src%3d%x> Nn1,n2");
    ASSERT_TRUE(succeeded(update()));
    const Outcome html = changeset({"10", "--format", "html"});
    ASSERT_TRUE(succeeded(html));
    // The map is a canvas, so a script of the test's own reports what is on it.
    const RenderedPage page = render_page(html.out + R"(<script>map.eachLayer((layer) => {
        if (layer instanceof L.Polyline && map.getBounds().contains(layer.getBounds())) {
            const line = layer.getLatLngs().flat().map((point) => point.lng).join(" ");
            panel.append(make("p", "", `${layer.options.dashArray ? "dashed" : "solid"} ${line}`));
        }
    })</script>)");
    EXPECT_THAT(page.console, IsEmpty());
    EXPECT_THAT(page.dom, HasSubstr("<canvas"));
    EXPECT_THAT(page.dom, Not(HasSubstr("<img")));
    for (const char* text : {"Changeset 10|", "|0 created, 2 modified, 0 deleted, 1 reshaped|", "|surface|dirt|sand|",
                             "|name|&lt;/script&gt;&lt;img src=x&gt;|", "|dashed 1 2|", "|solid 1.5 2|"}) {
        EXPECT_THAT(page.text(), HasSubstr(text));
    }
    EXPECT_THAT(page.text(), Not(HasSubstr("highway")));
}

TEST_F(ChangesetBackfill, PrintsAndPublishesWhatUpdateWrote) {
    add_diff("n1 v2 c10 x1.5 y1\nn3 v2 c11 x1.5 y2");
    add_diff("n4 v2 c13 x3 y2");
    ASSERT_TRUE(succeeded(publish()));
    const auto line = [&](const char* id) { return read_file(out() + "/" + id + ".json") + "\n"; };
    EXPECT_EQ(changeset({"13", "10"}).out, line("10") + line("13"));
    EXPECT_EQ(changeset({"--sequence", "1"}).out, line("10") + line("11"));
    EXPECT_EQ(changeset({"11", "--format", "adiff"}).out, read_file(out() + "/11.adiff"));
    ASSERT_TRUE(succeeded(changeset({"2-4000000000", "--changesets", scratch().path("again")})));
    EXPECT_TRUE(same_files(scratch().path("again"), out()));
}

TEST_F(ChangesetBackfill, SaysWhatItCannotDo) {
    add_diff("n1 v2 c10 x1.5 y1\nn3 v2 c11 x1.5 y2");
    ASSERT_TRUE(succeeded(update()));
    const Outcome partly = changeset({"10", "12"});
    EXPECT_TRUE(failed(partly, 1, {"no edits of changeset 12", day(0)}));
    EXPECT_EQ(split(partly.out).size(), 1U);
    EXPECT_TRUE(failed(changeset({"--sequence", "2"}), 1, {"diff 2"}));
    EXPECT_TRUE(failed(changeset({"10", "11", "--format", "html"}), 2, {"2 changesets"}));
    EXPECT_TRUE(failed(changeset({"10", "--format", "html", "--changesets", out()}), 2, {"--format"}));
    EXPECT_TRUE(failed(changeset({"ten"}), 2, {"ten"}));
    EXPECT_TRUE(failed(changeset({"11-10"}), 2, {"10"}));
    EXPECT_TRUE(failed(changeset({"10", "--drain"}), 2, {"worker"}));
    EXPECT_TRUE(failed(changeset({}), 2, {"--sequence"}));
    EXPECT_TRUE(failed(changeset({"10", "--changesets", scratch().write("file", "")}), 1, {"file"}));
    // Of a changeset from before the import, the store has only what nobody has edited since.
    EXPECT_TRUE(Json::parse(changeset({"1"}).out)["metadata"].value("incomplete", false));
}

TEST_F(ChangesetBackfill, AStoreThatKnowsLessReplacesNoFile) {
    StoreFixture stale;
    stale.make_store(scratch().write("stale.opl", dated("n5 v1 c10 x5 y5", day(0.99))));
    add_diff("n5 v1 c10 x5 y5\nn6 v1 c10 x6 y6");
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_TRUE(succeeded(
        run_osmdex({"changeset", "10", "--store", stale.store(), "--changesets", out(), "--osm-api", "none"})));
    EXPECT_THAT(outline(10), ElementsAre("create node/5 v1", "create node/6 v1"));
}

TEST_F(ChangesetBackfill, AnIncompleteFileReplacesNoCompleteOneWithTheSameEdits) {
    MockOsmApi api;
    api.set_closed(10, 1);
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(publish(api.options())));
    // This store begins after the changeset opened, and before its edit.
    StoreFixture late;
    late.make_store(scratch().write("late.opl", dated("n1 v1 c1 x1 y1", day(0.75))));
    ASSERT_TRUE(succeeded(late.apply_files({feed().diff_file(1)})));
    const Args backfill = Args{"changeset", "10", "--store", late.store()} + api.options();
    ASSERT_TRUE(Json::parse(run_osmdex(backfill).out)["metadata"].value("incomplete", false));
    EXPECT_TRUE(succeeded(run_osmdex(backfill + Args{"--changesets", out()})));
    EXPECT_FALSE(written(10)["metadata"].contains("incomplete"));
}

TEST_F(ChangesetBackfill, AnOutputCatchesUpOnRunsWithoutIt) {
    ASSERT_TRUE(succeeded(publish({"--keep-history", "2d", "--force"})));
    add_diff("n3 v2 c10 Ta=1 x1 y2");
    for (const int later : {10, 20}) {
        feed().publish(fmt::format("n3 v{} c{} Ta=2 x1 y2", 2 + later / 10, 10 + later), day(later));
        ASSERT_TRUE(succeeded(update()));
    }
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("modify node/3 v1>v2"));
    EXPECT_THAT(outline(30), ElementsAre("modify node/3 v3>v4"));
}

} // namespace
} // namespace osmdex::test
