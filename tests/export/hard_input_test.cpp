#include "support/documents.hpp"
#include "support/opl.hpp"
#include "support/shapes.hpp"

#include <random>

namespace osmdex::test {
namespace {

TEST(ExportHardInput, ADoubledShellCountsOnce) {
    OplBuilder opl;
    const auto name =
        opl.add_relation({box_ring(0, 0, 4, 4), box_ring(0, 0, 4, 4), box_ring(1, 1, 2, 2)}, "type=multipolygon");
    const Json document = export_opl(opl.str()).at(name);
    EXPECT_TRUE(same_shape(document["shape"], "POLYGON((0 0,4 0,4 4,0 4,0 0),(1 1,1 2,2 2,2 1,1 1))"));
    EXPECT_EQ(document["shapeIssue"], "repaired");
}

TEST(ExportHardInput, AScribbleIsAnOutline) {
    std::mt19937 random(1);
    Path scribble(2000);
    std::ranges::generate(scribble, [&] { return LonLat{random() % 100'000 / 1e5, random() % 100'000 / 1e5}; });
    scribble.back() = scribble.front();
    OplBuilder opl;
    const auto name = opl.add_way(scribble, "building=yes");
    EXPECT_EQ(export_opl(opl.str()).at(name)["shapeIssue"], "outline");
}

TEST(ExportHardInput, ALongFerryCrossesTheAntimeridian) {
    const Json document = export_opl("n1 x170 y0\nn2 x-170 y0\nw1 Nn1,n2\n").at("way/1");
    EXPECT_TRUE(same_shape(document["shape"], "MULTILINESTRING((170 0,180 0),(-180 0,-170 0))"));
    EXPECT_NEAR(document["lengthKm"], 40075.016686 / 18, 1e-3);
}

TEST(ExportHardInput, PartialCopiesOfAnObjectAddUp) {
    const TempDir dir;
    const auto documents = export_file(dir.write("overpass.osm", R"(<osm version="0.6">
        <node id="1"><tag k="amenity" v="cafe"/></node>
        <way id="1"><center lat="9" lon="9"/><tag k="highway" v="path"/></way>
        <way id="1"><nd ref="1"/><nd ref="2"/></way>
        <node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="1"/></osm>)"));
    EXPECT_EQ(documents.at("node/1")["tags"]["amenity"], "cafe");
    EXPECT_EQ(documents.at("way/1")["tags"]["highway"], "path");
    EXPECT_TRUE(same_shape(documents.at("way/1")["shape"], "LINESTRING(0 0,1 0)"));
}

TEST(ExportHardInput, TwoEditorFilesMayNotShareANewId) {
    const TempDir dir;
    EXPECT_TRUE(failed(run_osmdex({"export", dir.write("a.opl", "n-1 x1 y1\n"), dir.write("b.opl", "n-1 x2 y2\n")}), 1,
                       {"node/-1", "two different objects"}));
}

TEST(ExportHardInput, AMistypedSecretIsNotEchoed) {
    const TempDir dir;
    for (const Args& option :
         {Args{"--password=hunter2"}, Args{"--config", dir.write("c", "url: http://u:hunter2@h\n")}}) {
        const Outcome outcome = run_osmdex(Args{"import", "x.osm"} + option);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_EQ(outcome.err.find("hunter2"), std::string::npos) << outcome.err;
    }
}

TEST(ExportHardInput, AConfigValueMayHoldBlanksAndTypedFieldsGetAnExactTwin) {
    const TempDir dir;
    const auto mapping = dir.write("my map.json", R"({"properties": {"tags.lanes": {"type": "long"}}})");
    ASSERT_TRUE(succeeded(run_osmdex({"export", dir.write("a.opl", "n1 Tlanes=many x1 y1\n"), "--write-mapping",
                                      dir.path(), "--config", dir.write("c", "mapping = " + mapping + "\n")})));
    const Json body = Json::parse(read_file(dir.path("osm-node.json")));
    EXPECT_EQ(body["/mappings/properties/tags/properties/lanes/fields/exact/type"_json_pointer], "keyword");
}

} // namespace
} // namespace osmdex::test
