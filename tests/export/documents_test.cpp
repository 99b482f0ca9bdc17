#include "support/shapes.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Key;

constexpr const char* cafe_street = R"(n1 x1 y2
n2 v3 c44 t2020-01-02T03:04:05Z i5 utest%20%user Tamenity=cafe x1.001 y2
w1 Thighway=path Nn1,n2
w2 Nn2,n1
r1 Ttype=route Mw2@
r2 Mn1@
)";

TEST(ExportDocuments, WritesBulkLinesInOrderOfTypeAndId) {
    const TempDir dir;
    const auto file = dir.write("unsorted.opl", "r1 Mw1@\nw1 Nn10,n9\nn10 x1 y2\nn9 x3 y4\n");
    const Outcome outcome = run_osmdex({"export", file, "--index", "town"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(split(outcome.out), ElementsAre(R"({"index":{"_index":"town-node","_id":"9"}})", testing::_,
                                                R"({"index":{"_index":"town-node","_id":"10"}})", testing::_,
                                                R"({"index":{"_index":"town-way","_id":"1"}})", testing::_,
                                                R"({"index":{"_index":"town-relation","_id":"1"}})", testing::_));
    EXPECT_THAT(outcome.out, testing::EndsWith("\n"));
    EXPECT_TRUE(same_shape(parse_bulk(outcome.out).at("relation/1").at("shape"), "LINESTRING(1 2,3 4)"));
}

TEST(ExportDocuments, KeepsNegativeAndHugeIdsAndSevenDecimals) {
    const auto documents = export_opl("n-1 x-0.0000001 y-89.9999999\nn3600000000000001 x179.9999999 y0\n"
                                      "w-1 Nn-1,n3600000000000001\n");
    EXPECT_THAT(documents, ElementsAre(Key("node/-1"), Key("node/3600000000000001"), Key("way/-1")));
    EXPECT_EQ(documents.at("way/-1").at("shape").at("coordinates"),
              Json::parse("[[-1e-7,-89.9999999],[179.9999999,0]]"));
}

TEST(ExportDocuments, SkipUntaggedStillUsesTheObjectsForShapes) {
    const auto all = export_opl(cafe_street);
    const auto tagged = export_opl(cafe_street, {"--skip-untagged"});
    EXPECT_EQ(all.size(), 6U);
    EXPECT_THAT(tagged, ElementsAre(Key("node/2"), Key("relation/1"), Key("way/1")));
    EXPECT_THAT(tagged, testing::IsSubsetOf(all));
}

TEST(ExportDocuments, MetadataAddsFiveFields) {
    Json expected = export_opl(cafe_street).at("node/2");
    EXPECT_EQ(expected.size(), 5U) << expected;
    expected.update(
        {{"version", 3}, {"changeset", 44}, {"timestamp", "2020-01-02T03:04:05Z"}, {"uid", 5}, {"user", "test user"}});
    EXPECT_EQ(export_opl(cafe_street, {"--metadata"}).at("node/2"), expected);
}

TEST(ExportDocuments, TagsSurviveJsonEscaping) {
    const std::string text = "\"quoted\" back\\slash\ttab\nline\x01 é 東京 🗺";
    const auto documents = export_opl("n1 x0 y0 Tnote=" + opl_escaped(text) + ",empty=,lanes=2\n");
    EXPECT_EQ(documents.at("node/1").at("tags"), (Json{{"note", text}, {"empty", ""}, {"lanes", "2"}}));
}

TEST(ExportDocuments, KeysThatAServerCannotParseMoveToOtherTags) {
    const Json node = export_opl("n1 x0 y0 Ta=1,a.b=2,.a=3,%20%=4,=5,name.old=Mill\n").at("node/1");
    EXPECT_EQ(node.at("tags"), (Json{{"a", "1"}}));
    EXPECT_THAT(node.at("otherTags").get<Args>(),
                testing::UnorderedElementsAre("a.b=2", ".a=3", " =4", "=5", "name.old=Mill"));
    EXPECT_THAT(node.at("names").dump(), testing::HasSubstr("Mill"));
}

TEST(ExportDocuments, GeoJsonSeqUsesGeoJsonTypeNames) {
    const TempDir dir;
    const auto file = dir.write("in.opl", lattice_nodes() + "w1 Tbuilding=yes,a.b=c Nn100,n110,n111,n100\n"
                                                            "w2 Tname=Lost Nn998,n999\nr1 Ttype=site Mn100@,w1@\n");
    const Outcome outcome = run_osmdex({"export", file, "--format", "geojsonseq"});
    ASSERT_TRUE(succeeded(outcome));
    Documents features;
    for (const auto& line : split(outcome.out)) {
        ASSERT_EQ(line.at(0), '\x1e');
        const Json feature = Json::parse(line.substr(1));
        EXPECT_EQ(feature.at("type"), "Feature");
        features[feature.at("id")] = feature;
    }
    EXPECT_EQ(features.size(), 103U);
    EXPECT_EQ(features["node/112"]["geometry"], Json::parse(R"({"type":"Point","coordinates":[1,2]})"));
    EXPECT_EQ(features["way/1"]["geometry"]["type"], "Polygon");
    Json& properties = features["way/1"]["properties"];
    EXPECT_EQ(properties["@type"], "way");
    EXPECT_EQ(properties["@id"], 1);
    EXPECT_EQ(properties["building"], "yes");
    EXPECT_EQ(properties["a.b"], "c");
    EXPECT_EQ(features["way/2"].at("geometry"), nullptr);
    EXPECT_EQ(features["way/2"]["properties"]["@shapeIssue"], "incomplete");
    EXPECT_EQ(features["relation/1"]["geometry"]["type"], "GeometryCollection");
    EXPECT_EQ(features["relation/1"]["geometry"]["geometries"][0]["type"], "Point");
}

TEST(ExportDocuments, SummaryCountsEachOutcomePerType) {
    const TempDir dir;
    const auto file = dir.write("in.opl", lattice_nodes() + R"(w1 Thighway=path Nn100,n110,n999
w2 Tbuilding=yes Nn100,n122,n120,n102,n100
w3 Tbuilding=yes Nn100,n144,n140,n104,n100
w4 Tbuilding=yes Nn100,n110,n120,n100
w5 Nn100,n110,n111
r1 Ttype=multipolygon Mw5@outer
r2 Ttype=route Mw999@
)");
    const Outcome outcome = run_osmdex({"export", file, "--skip-untagged"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, ContainsRegex("type +read +written +incomplete +repaired +outlined +left out"));
    EXPECT_EQ(summary_row(outcome, "node"), (SummaryRow{100, 0, 0, 0, 0, 100}));
    EXPECT_EQ(summary_row(outcome, "way"), (SummaryRow{5, 4, 1, 2, 1, 1}));
    EXPECT_EQ(summary_row(outcome, "relation"), (SummaryRow{2, 2, 1, 0, 1, 0}));
}

TEST(ExportInput, EveryFormatGivesTheSameDocuments) {
    const TempDir dir;
    const auto source = dir.write("in.opl", cafe_street);
    const auto expected = export_file(source, {"--metadata"});
    for (const char* name : {"in.osm.pbf", "in.osm", "in.osm.gz", "in.osm.bz2"}) {
        run_tool({"osmium", "cat", source, "-o", dir.path(name)});
        EXPECT_EQ(export_file(dir.path(name), {"--metadata"}), expected) << name;
    }
}

TEST(ExportInput, OverlappingFilesGiveEachObjectOnce) {
    const TempDir dir;
    const auto west = dir.write("west.opl", "n1 v1 x1 y0\nn2 v1 x2 y0\nw1 v1 Nn1,n2\nw2 v1 Nn2,n3\n");
    const auto east = dir.write("east.opl", "n2 v1 x2 y0\nn3 v1 x3 y0\nw2 v1 Nn2,n3\n");
    const auto documents = export_file(west, {east});
    EXPECT_THAT(documents, ElementsAre(Key("node/1"), Key("node/2"), Key("node/3"), Key("way/1"), Key("way/2")));
    EXPECT_TRUE(same_shape(documents.at("way/2").at("shape"), "LINESTRING(2 0,3 0)"));
}

TEST(ExportInput, ReadsFilesAsToolsSaveThem) {
    SKIP_WITHOUT_SHARED_DATA();
    for (const char* name : {"andorra.osm.bz2", "bahamas-huge-ids.osm.pbf", "baltimore-unsorted.osm.pbf",
                             "fiji-antimeridian-unsorted.osm.pbf", "josm-huge-multipolygon.osm.gz",
                             "monaco-lz4.osm.pbf", "mondeville.osm", "overpass-taipei.osm", "pyo5m-test.o5m"}) {
        SCOPED_TRACE(name);
        const TempDir dir;
        const std::string file = shared_data("as-saved/") + name;
        const Outcome outcome = run_osmdex({"export", file, "-o", dir.path("out")});
        ASSERT_TRUE(succeeded(outcome));
        for (const auto& [type, number] : osmium_counts(file)) {
            EXPECT_EQ(summary_row(outcome, type).indexed, number) << type;
        }
    }
}

TEST(ExportInput, CopesWithTheQuirksOfOverpassAndJosm) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::map<std::string, std::size_t> document_counts = {
        {"overpass-mammoth.osm", 11677 - 2},      // A node and a way come twice.
        {"josm-admin-action-delete.osm", 69 - 5}, // Five objects are marked as deleted.
        {"overpass-out-center-way-03.osm", 5},    {"overpass-out-geom-relation-04.osm", 1}, {"overpass-empty.osm", 0},
    };
    for (const auto& [name, number] : document_counts) {
        EXPECT_EQ(export_file(shared_data("as-saved/" + name)).size(), number) << name;
    }
}

TEST(ExportInput, AnUnsortedFileGivesWhatItsSortedCopyGives) {
    SKIP_WITHOUT_SHARED_DATA();
    const TempDir dir;
    const auto file = shared_data("as-saved/baltimore-unsorted.osm.pbf");
    run_tool({"osmium", "sort", file, "-o", dir.path("sorted.osm.pbf")});
    // Not EXPECT_EQ, which would print megabytes.
    EXPECT_TRUE(run_tool({OSMDEX_BINARY, "export", file}) ==
                run_tool({OSMDEX_BINARY, "export", dir.path("sorted.osm.pbf")}));
}

} // namespace
} // namespace osmdex::test
