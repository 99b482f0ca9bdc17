#include "support/shapes.hpp"
#include "support/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <regex>

namespace osmdex::test {
namespace {

constexpr auto tidy_map = "n-7 v1 t2020-01-01T00:00:00Z c1 i2 uann Tname=Caf%e9% x-1.5 y1\n"
                          "n2 v2 t2020-01-02T00:00:00Z c3 i4 ubo x2.0000001 y-1\n"
                          "n3600000000000000 v1 t2020-01-03T00:00:00Z c3 i4 ubo x3 y3\n"
                          "w1 v3 t2020-01-03T00:00:00Z c5 i2 uann Tbuilding=yes Nn-7,n2,n3600000000000000,n-7\n"
                          "r1 v1 t2020-01-04T00:00:00Z c6 i2 uann Ttype=route Mn2@stop,w1@\n";

TEST(InputForms, EachGivesTheDocumentsOfTheTidyFile) {
    const TempDir dir;
    const Args metadata{"--metadata"};
    const Documents expected = export_opl(tidy_map, metadata);
    for (const char* format : {"pbf,pbf_dense_nodes=false", "pbf,pbf_compression=none", "pbf,pbf_compression=lz4"}) {
        const std::string file = write_osm(dir.path("MAP.PBF"), tidy_map, {"-f", format});
        EXPECT_EQ(export_file(file, metadata), expected) << format;
    }
    const std::string xml = read_file(write_osm(dir.path("map.osm"), tidy_map));
    for (const std::string& text : {xml, std::string{tidy_map}}) {
        const std::string windows = "\xef\xbb\xbf" + std::regex_replace(text, std::regex{"\n"}, "\r\n");
        EXPECT_EQ(export_file(dir.write("map", windows), metadata), expected);
    }
    const std::string pbf = dir.path("MAP.PBF");
    EXPECT_EQ(parse_bulk(run_tool({"sh", "-c", R"(cat "$1" | "$0" export - --metadata)", OSMDEX_BINARY, pbf})),
              expected);
    const MockServer mirror{[&](const Request&) { return Reply{200, read_file(pbf)}; }};
    EXPECT_EQ(export_file(mirror.url() + "/latest?format=pbf", metadata), expected);
}

TEST(InputForms, LocationsOnWaysGiveTheShapes) {
    const TempDir dir;
    const auto source = dir.write("in.opl", "n1 x1 y1\nn2 x2 y-1\nw1 Thighway=path Nn1,n2\n");
    for (const char* name : {"ways.osm.pbf", "ways.osm", "ways.opl"}) {
        run_tool({"osmium", "add-locations-to-ways", source, "-o", dir.path(name)});
        const Documents documents = export_file(dir.path(name));
        EXPECT_EQ(documents.size(), 1) << name;
        EXPECT_TRUE(same_shape(documents.at("way/1").at("shape"), "LINESTRING(1 1,2 -1)")) << name;
    }
}

TEST(InputForms, OverpassGivesShapesCentresAndErrors) {
    const TempDir dir;
    const std::string answer = R"(<osm version="0.6">
        <way id="1"><center lat="2" lon="1"/><nd ref="8"/><nd ref="9"/></way>
        <relation id="1"><member type="way" ref="2" role="outer"><nd lat="0" lon="0"/><nd lat="0" lon="1"/>
        <nd lat="1" lon="1"/><nd lat="0" lon="0"/></member><tag k="type" v="multipolygon"/></relation>)";
    const Documents documents = export_file(dir.write("whole", answer + "</osm>"));
    EXPECT_EQ(documents.size(), 2);
    EXPECT_TRUE(same_shape(documents.at("way/1").at("shape"), "POINT(1 2)"));
    EXPECT_EQ(documents.at("way/1").at("shapeIssue"), "incomplete");
    EXPECT_TRUE(same_shape(documents.at("relation/1").at("shape"), "POLYGON((0 0,1 0,1 1,0 0))"));
    const auto partial = dir.write("partial", answer + "<remark> runtime error: Query timed out </remark></osm>");
    EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", partial}), {"Query timed out"}));
}

TEST(InputForms, APackedO5mFileNeedsItsEndMark) {
    const TempDir dir;
    const std::string one_node{"\xff\xe0\x04o5m2\x10\x04\x02\0\x14\x28", 13};
    const auto packed = [&](const std::string& bytes) {
        return dir.write("in.o5m.gz", run_tool({"gzip", "-c", dir.write("in.o5m", bytes)}));
    };
    EXPECT_EQ(export_file(packed(one_node + '\xfe')), export_opl("n1 x0.000001 y0.000002\n"));
    EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", packed(one_node)}), {"truncated"}));
}

TEST(InputForms, AShuffledFileIsSortedInPassesWithinASmallMemory) {
    constexpr int nodes = 150'000;
    Args lines;
    std::string tidy;
    for (int id = 1; id <= nodes; ++id) {
        tidy += lines.emplace_back(fmt::format("n{0} v2 x1.{0:06} y1\n", id));
        if (id % 3 == 0) {
            lines.push_back(fmt::format("n{} v1 x5 y5\n", id));
        }
    }
    std::ranges::shuffle(lines, std::mt19937{1});
    // Of two copies that rank the same, the later wins, whichever pass they meet in.
    const std::string shuffled = fmt::format("n7 v2 x9 y9\n{}", fmt::join(lines, ""));
    const TempDir dir;
    const Outcome outcome = run_osmdex({"export", write_osm(dir.path("in.osm.pbf"), shuffled), "--memory", "16MB"});
    ASSERT_TRUE(failed(outcome, 0, {"skipped 50001 repeated"}));
    EXPECT_TRUE(outcome.out == run_tool({OSMDEX_BINARY, "export", dir.write("tidy.opl", tidy)}));
}

TEST(InputForms, AFieldLimitThatIsNoWholeNumberIsNamed) {
    const TempDir dir;
    for (const std::string limit : {R"("n/a")", "null", "-1", "2000.5"}) {
        const auto mapping = dir.write("mapping.json", R"({"settings":{"mapping.total_fields.limit":)" + limit + "}}");
        EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", dir.write("in.opl", "n1\n"), "--mapping", mapping}),
                                       {"total_fields.limit must be a whole number"}));
    }
}

using ServerAsSaved = StoreServerTest;

TEST_F(ServerAsSaved, FilesGiveWhatTheirTidyCopiesGiveByEveryRoute) {
    SKIP_WITHOUT_SHARED_DATA();
    const auto totals = [](const Args& source) {
        const auto rows = split(run_tool(Args{OSMDEX_BINARY, "stats", "length", "--format", "csv"} + source));
        return split(rows.at(1), ',').at(1);
    };
    for (const std::string name :
         {"fiji-antimeridian-unsorted.osm.pbf", "josm-admin-action-delete.osm", "overpass-mammoth.osm"}) {
        SCOPED_TRACE(name);
        const std::string file = shared_data("as-saved/" + name);
        std::string source = file;
        if (name.starts_with("josm")) {
            const std::regex deleted{
                R"(<node [^>]*action='delete'[^>]*/>|<(node|way|relation) [^>]*action='delete'[\s\S]*?</\1>)"};
            source = dir().write("kept.osm", std::regex_replace(read_file(file), deleted, ""));
        }
        const Args lines = split(run_tool({"osmium", "sort", source, "-f", "opl"}));
        // Overpass gives an object again without its tags, so the longer copy is the whole one.
        std::map<std::string, std::string> whole;
        for (const std::string& line : lines) {
            std::string& kept = whole[line.substr(0, line.find(' '))];
            kept = line.size() < kept.size() ? kept : line + "\n";
        }
        std::string opl;
        for (const std::string& line : lines) {
            opl += std::exchange(whole[line.substr(0, line.find(' '))], "");
        }
        const std::string tidy = dir().write("tidy.opl", opl);
        ASSERT_TRUE(succeeded(import_file(file, {"--store", store(), "--replace", "--force"})));
        EXPECT_TRUE(index_equals_file(tidy));
        ASSERT_TRUE(succeeded(run_osmdex({"import", "--store", store(), "--replace"})));
        EXPECT_TRUE(index_equals_file(tidy)) << "from the store";
        EXPECT_EQ(totals({file}), totals({tidy}));
        EXPECT_EQ(totals({"--store", store()}), totals({tidy}));
    }
}

} // namespace
} // namespace osmdex::test
