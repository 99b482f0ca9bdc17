// Files as JOSM and iD save them, and edits whose times cannot be true.

#include "support/documents.hpp"
#include "support/store.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::string cafe_xml(const std::string& name, const std::string& more = "") {
    return fmt::format(R"(<node id="3" version="2" timestamp="{}" changeset="1" uid="1" user="a" lat="1" lon="1" {}>)"
                       R"(<tag k="name" v="{}"/></node>)",
                       day(-1), more, name);
}

/// A new way of two new nodes, in a new relation that a second one holds.
std::string new_path(const std::string& name, int lon) {
    return fmt::format(R"(<create><node id="-1" lat="5" lon="{1}"/><node id="-2" lat="6" lon="{1}"/>)"
                       R"(<way id="-1"><nd ref="-1"/><nd ref="-2"/><tag k="name" v="{0}"/></way>)"
                       R"(<relation id="-1"><member type="way" ref="-1" role=""/><tag k="type" v="route"/></relation>)"
                       R"(<relation id="-2"><member type="relation" ref="-1" role=""/></relation></create>)",
                       name, lon);
}

class EditorFiles : public StoreTest {
protected:
    void SetUp() override { make_store(feed().extract("n3 v2 c1 Tname=Old x1 y1\nn4 v1 c1 Tname=Bench x2 y2")); }

    Outcome apply(const std::string& changes, const std::string& generator = "JOSM") {
        return apply_files(
            {dir.write("edits.osc",
                       fmt::format(R"(<osmChange version="0.6" generator="{}">{}</osmChange>)", generator, changes))});
    }

    Json rows(const std::string& filter) const {
        return Json::parse(
            run_tool({OSMDEX_BINARY, "stats", "rows", "--store", store(), "--filter", filter}))["features"];
    }

    Args names() const {
        Args found;
        for (const Json& row : rows("name=*")) {
            found.push_back(row["properties"]["name"]);
        }
        return found;
    }

    TempDir dir;
};

TEST_F(EditorFiles, AModifyAppliesAndTheFeedsNextVersionStillWins) {
    ASSERT_TRUE(
        succeeded(apply("<modify>" + cafe_xml("New") + R"(</modify><delete><node id="4" version="1"/></delete>)")));
    EXPECT_THAT(names(), ElementsAre("New"));
    ASSERT_TRUE(succeeded(apply("<modify>" + cafe_xml("Newer") + "</modify>", "a script")));
    EXPECT_THAT(names(), ElementsAre("Newer"));
    ASSERT_TRUE(succeeded(apply("<modify>" + cafe_xml("Old") + "</modify>", "iD 2.30")));
    EXPECT_THAT(names(), ElementsAre("Old"));
    ASSERT_TRUE(succeeded(apply("<modify>" + cafe_xml("Last") + "</modify>")));
    feed().publish(dated("n3 v2 c1 Tname=Old x1 y1\nn4 v1 c1 Tname=Bench x2 y2", day(-1)));
    ASSERT_TRUE(succeeded(update()));
    EXPECT_THAT(names(), ElementsAre("Last"));
    feed().publish("n3 v3 c9 Tname=Uploaded x1 y1");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_THAT(names(), ElementsAre("Uploaded"));
}

TEST_F(EditorFiles, AnEditOfAnOutdatedVersionIsRefusedWhole) {
    feed().publish("n3 v3 c9 Tname=Theirs x1 y1");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_TRUE(failed(apply(new_path("Path", 1) + "<modify>" + cafe_xml("Mine") + "</modify>"), 1,
                       {"edits.osc", "node/3", "version 3"}));
    EXPECT_THAT(names(), ElementsAre("Theirs", "Bench"));
}

TEST_F(EditorFiles, EachFileHasNewObjectsOfItsOwn) {
    ASSERT_TRUE(succeeded(apply(new_path("First", 7))));
    ASSERT_TRUE(succeeded(apply(new_path("Second", 8))));
    // A later save of the first session repeats its new objects.
    ASSERT_TRUE(succeeded(apply(new_path("First", 7) + "<modify>" + cafe_xml("New") + "</modify>")));
    ASSERT_TRUE(succeeded(apply(new_path("Second", 8) + "<modify>" + cafe_xml("Newer") + "</modify>")));
    EXPECT_EQ(status()["objects"], Json({{"node", 6}, {"way", 2}, {"relation", 4}}));
    EXPECT_EQ(rows("name=First").at(0)["geometry"]["coordinates"], Json::parse("[[7,5],[7,6]]"));
    EXPECT_EQ(rows("name=Second").at(0)["geometry"]["coordinates"], Json::parse("[[8,5],[8,6]]"));
    std::vector<int> route_longitudes;
    for (const Json& route : rows("type=route")) {
        route_longitudes.push_back(route["geometry"]["geometries"][0]["coordinates"][0][0]);
    }
    EXPECT_THAT(route_longitudes, UnorderedElementsAre(7, 8));
    ASSERT_TRUE(succeeded(apply(R"(<modify><node id="-1" lat="4" lon="7"/></modify>)")));
    EXPECT_EQ(rows("name=First").at(0)["geometry"]["coordinates"], Json::parse("[[7,4],[7,6]]"));
}

TEST_F(EditorFiles, AFileThatOsmiumWroteHasNewObjectsOfItsOwnToo) {
    for (const std::string name : {"A", "B"}) {
        ASSERT_TRUE(succeeded(apply_files({write_osm(dir.path("new.osc"), "n-1 x3 y3 Tname=" + name)})));
    }
    EXPECT_THAT(names(), UnorderedElementsAre("A", "B", "Old", "Bench"));
}

TEST_F(EditorFiles, OthersChangesetsShowNoLocalEditAndLoseNoVersion) {
    ASSERT_TRUE(
        succeeded(apply("<modify>" + cafe_xml("Mine") +
                        R"(<node id="4" version="2" lat="2" lon="2"><tag k="name" v="Ahead"/></node></modify>)")));
    feed().publish("n3 v3 c9 Tname=Theirs x1 y1\nn4 v2 c9 Tname=Seat x2 y2");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_THAT(names(), ElementsAre("Theirs", "Ahead"));
    const Json elements =
        Json::parse(run_tool({OSMDEX_BINARY, "changeset", "9", "--store", store(), "--osm-api", "none"}))["elements"];
    EXPECT_EQ(elements.at(0)["old"]["tags"]["name"], "Old");
    EXPECT_EQ(elements.at(1)["old"]["tags"]["name"], "Bench");
    EXPECT_EQ(elements.at(1)["tags"]["name"], "Seat");
}

TEST_F(EditorFiles, AJosmSaveWinsOverItsBaseInEitherOrder) {
    const auto save = [&](const std::string& name, const std::string& nodes) {
        return dir.write(name, "<osm>" + nodes + "</osm>");
    };
    const auto base =
        save("base.osm", cafe_xml("Old") + R"(<node id="4" version="1" lat="2" lon="2"><tag k="a" v="b"/></node>)");
    const auto edited = save("edited.osm", cafe_xml("New", R"(action="modify")") +
                                               R"(<node id="4" version="1" action="modify" lat="2" lon="2"/>)");
    for (const auto& [first, second] : {std::pair{base, edited}, {edited, base}}) {
        Documents documents = export_file(first, {second});
        EXPECT_EQ(documents["node/3"]["tags"]["name"], "New");
        EXPECT_EQ(documents["node/4"]["tags"], Json::object());
        make_store(first, {second, "--replace"});
        EXPECT_THAT(names(), ElementsAre("New"));
    }
    EXPECT_TRUE(failed(run_osmdex({"export", edited, save("other.osm", cafe_xml("Other", R"(action="modify")"))}), 1,
                       {"node/3", "two different ways"}));
    EXPECT_TRUE(failed(run_osmdex({"export", edited, save("gone.osm", cafe_xml("Old", R"(action="delete")"))}), 1,
                       {"node/3", "two different ways"}));
    EXPECT_TRUE(
        failed(run_osmdex({"export", edited, dir.write("newer.opl", "n3 v3 x1 y1")}), 1, {"node/3", "version 3"}));
}

class ImpossibleTimes : public EditorFiles {
protected:
    static constexpr auto future = "2099-01-01T00:00:00Z";
};

TEST_F(ImpossibleTimes, AFileWithAnEditFromTheFutureIsRefused) {
    const auto file = dir.write("late.opl", dated("n3 v3 x1 y1", future));
    EXPECT_TRUE(failed(apply_files({file}), 1, {"late.opl", "node/3", future}));
    EXPECT_TRUE(failed(run_osmdex({"import", file, "--store", store(), "--no-index", "--replace"}), 1,
                       {"late.opl", "node/3", future}));
    EXPECT_EQ(status()["timestamp"], day(0));
    EXPECT_EQ(export_file(file).size(), 1U);
}

TEST_F(ImpossibleTimes, InAFeedSuchAnEditGetsItsDiffsTime) {
    feed().publish(dated("n3 v3 Tname=Late x1 y1", future));
    std::filesystem::remove(feed().state_file(feed().write("n5 v1 x1 y1\n" + dated("n4 v2 x2 y2", future))));
    feed().publish("n3 v4 Tname=Next x1 y1");
    const Outcome outcome = update();
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, testing::HasSubstr("2 with an impossible time"));
    EXPECT_EQ(status()["timestamp"], day(3));
    EXPECT_EQ(status()["historyFrom"], day(0));
    EXPECT_EQ(rows("name=Next").at(0)["properties"]["@lastEdit"], day(2.99));
}

TEST_F(ImpossibleTimes, AStateFileFromTheFutureIsRefused) {
    feed().publish("n3 v3 x1 y1", future);
    EXPECT_TRUE(failed(update(), 1, {"state.txt", future}));
    EXPECT_EQ(status()["timestamp"], day(0));
}

} // namespace
} // namespace osmdex::test
