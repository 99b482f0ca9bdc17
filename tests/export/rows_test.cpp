// What `export` reads and writes besides documents: JSON and archives, areas and times, rows and extracts.

#include "support/browser.hpp"
#include "support/opl.hpp"
#include "support/store.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

constexpr const char* field_and_road = R"(n1 v1 x1 y1 Tname=A%2c%%20%B,layer=-1
n2 v1 x2 y1
n3 v1 x2 y2
n4 v1 x9 y9 Tname=Far
w1 v1 Tlanduse=farmland Nn1,n2,n3,n1
w2 v1 Thighway=path Nn3,n4
)";

class ExportRows : public StoreTest {
protected:
    std::string map_file() const { return m_files.write("map.opl", field_and_road); }
    std::string exported(const Args& options) const { return run_tool(Args{OSMDEX_BINARY, "export"} + options); }
    std::string objects_in(const Args& options) const {
        return exported(options + Args{"--columns", "@type,@id", "--format", "csv", "--skip-untagged"});
    }
    const TempDir& files() const { return m_files; }

private:
    TempDir m_files;
};

TEST_F(ExportRows, JsonGivesWhatTheSameXmlDoes) {
    const std::string xml =
        R"(<osm version="0.6"><node id="1" version="2" user="é" lat="1.5" lon="0.00001"><tag k="b" v="&quot;}"/><tag k="a" v="1"/></node>
<way id="2"><nd ref="7" lat="1" lon="1"/><nd ref="8" lat="2" lon="2"/></way><way id="3"><center lat="5" lon="6"/></way>
<relation id="4"><member type="way" ref="9" role="x"><nd lat="3" lon="3"/><nd lat="4" lon="4"/></member><member type="node" ref="1" role=""/></relation></osm>)";
    const std::string json = "\xef\xbb\xbf"
                             R"({"version":0.6,"osm3s":{"timestamp_osm_base":"2020-01-01T00:00:00Z"},"elements":[
{"type":"node","id":1,"version":2,"user":"\u00e9","lat":1.5,"lon":0.00001,"tags":{"b":"\"}","a":"1"}}, {"type":"count","id":0},
{"type":"way","id":2,"nodes":[7,8],"geometry":[{"lat":1,"lon":1},{"lat":2,"lon":2}]},{"type":"way","id":3,"center":{"lat":5,"lon":6}},
{"type":"relation","id":4,"members":[{"type":"way","ref":9,"role":"x","geometry":[{"lat":3,"lon":3},{"lat":4,"lon":4}]},
{"type":"node","ref":1,"role":""}]}])";
    EXPECT_EQ(exported({files().write("a.json", json + "}"), "--metadata"}),
              exported({files().write("a.osm", xml), "--metadata"}));
    const auto refused = [&](const std::string& text, const std::string& cause) {
        return failed_in_one_line(run_osmdex({"export", files().write("bad.json", text)}), {"bad.json", cause});
    };
    EXPECT_TRUE(refused(json + R"(,"remark":"runtime error: timed out"})", "timed out"));
    EXPECT_TRUE(refused(json, "truncated"));
    EXPECT_TRUE(refused(R"({"type":"FeatureCollection","features":[]})", "GeoJSON"));
    EXPECT_TRUE(refused(R"({"elements":[{"type":"node","id":"x"}]})", "not a valid id"));
    EXPECT_TRUE(refused(R"({"elements":[5]})", "element 1"));
}

TEST_F(ExportRows, ArchivesAreUnpacked) {
    const std::string pbf = write_osm(files().path("map.osm.pbf"), field_and_road);
    run_tool({"xz", "--keep", pbf});
    run_tool({"python3", "-m", "zipfile", "-c", files().path("a.zip"), files().write("README.txt", "hello"), pbf});
    for (const std::string& archive : {pbf + ".xz", files().path("a.zip")}) {
        EXPECT_EQ(exported({archive}), exported({pbf}));
        std::filesystem::resize_file(archive, std::filesystem::file_size(archive) - 40);
        EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", archive}), {archive, "truncated"}));
    }
    run_tool({"python3", "-m", "zipfile", "-c", files().path("two.zip"), pbf, map_file()});
    EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", files().path("two.zip")}), {"map.osm.pbf, map.opl"}));
}

TEST_F(ExportRows, AnAreaSelectsAndMayBeAPolyFileOrAnObject) {
    const std::string poly =
        files().write("a.poly", "town\r\n1\r\n 0 0\r\n 1.0E+01\t0\r\n 10 10\r\n 0 10\r\nEND\r\n!hole\r\n0.5 0.5\r\n3 "
                                "0.5\r\n3 3\r\n0.5 3\r\nEND\r\nEND\r\n");
    make_store(map_file(), {"--region", "way/1"});
    for (const Args& from : {Args{map_file()}, Args{"--store", store()}}) {
        EXPECT_EQ(objects_in(from + Args{"--area", poly}), "@type,@id\nnode,4\nway,2\n");
        EXPECT_EQ(objects_in(from + Args{"--area", "way/1"}), "@type,@id\nnode,1\nway,1\nway,2\n");
        EXPECT_EQ(exported(from + Args{"--bbox", "5,5,6,6", "--columns", "@wkt", "--format", "csv"}),
                  "@wkt\n\"LINESTRING (2 2,9 9)\"\n");
        EXPECT_THAT(run_tool(Args{OSMDEX_BINARY, "stats", "count", "--area", "way/1", "--group-by", "boundary",
                                  "--format", "csv"} +
                             from),
                    HasSubstr("way/1,3"));
        EXPECT_TRUE(failed(run_osmdex(Args{"export", "--area", "way/2"} + from), 1, {"way/2 is not an area"}));
        EXPECT_TRUE(failed(run_osmdex(Args{"export", "--area", "way/3"} + from), 1, {"way/3 is not in the data"}));
    }
    EXPECT_TRUE(
        failed(run_osmdex({"export", map_file(), "--area", files().write("b.poly", "x\n1\n1 1\n2,2\nEND\nEND\n")}), 1,
               {"b.poly", "line 4"}));
    EXPECT_TRUE(
        failed(run_osmdex({"export", map_file(), "--area", files().write("c.poly", read_file(poly) + read_file(poly))}),
               1, {"last END"}));
}

TEST_F(ExportRows, AllThreeCommandsGiveTheSameColumns) {
    const Args columns{map_file(), "--filter", "name=* or landuse=*", "--columns", "@id,name,layer,@lon,@wkt"};
    for (const Args& command : {Args{"export"}, Args{"query"}, Args{"stats", "rows"}}) {
        EXPECT_EQ(run_tool(Args{OSMDEX_BINARY} + command + columns + Args{"--format", "csv"}),
                  "@id,name,layer,@lon,@wkt\n1,\"A, B\",-1,1,POINT (1 1)\n4,Far,,9,POINT (9 "
                  "9)\n1,,,1.6666667,\"POLYGON ((1 1,2 1,2 2,1 1))\"\n");
        const Json second =
            Json::parse(split(run_tool(Args{OSMDEX_BINARY} + command + columns + Args{"--format", "geojsonl"})).at(1));
        EXPECT_EQ(second.at("properties"),
                  Json::parse(R"x({"@id":4,"name":"Far","layer":null,"@lon":9,"@wkt":"POINT (9 9)"})x"));
        EXPECT_TRUE(failed(run_osmdex(command + Args{map_file(), "--format", "csv", "--columns", "@size"}), 2,
                           {"@size", "@area"}));
    }
}

TEST_F(ExportRows, GdalPandasAndDuckDbReadThemAndTheManualsRecipesWork) {
    const std::string programs = environment_variable("OSMDEX_TEST_READERS");
    if (programs.empty()) {
        GTEST_SKIP() << "OSMDEX_TEST_READERS names no folder with GDAL, pandas and DuckDB";
    }
    write_osm(files().path("malta.osm.pbf"), field_and_road);
    std::string recipes = "export PATH=" + programs + ":$PATH PROJ_DATA=" + programs +
                          "/../share/proj; osmdex() { " OSMDEX_BINARY " \"$@\"; }; cd " + files().path() + "\n";
    const std::string manual = read_file(OSMDEX_SOURCE_DIR "/docs/exporting.md");
    const size_t start = manual.find("```sh\n", manual.find("## In other programs")) + 6;
    run_tool({"bash", "-ec", recipes + manual.substr(start, manual.find("```", start) - start)});
    const std::string counts = run_tool({"bash", "-ec", recipes + R"sh(python -c '
import duckdb, pandas
from osgeo import ogr
ogr.UseExceptions()
for name in "map.geojsonl", "map.csv", "map.gpkg", "map.parquet":
    data = ogr.Open(name)
    print(sum(1 for row in data.GetLayer() if name == "map.csv" or row.GetGeometryRef()), end=" ")
print(len(pandas.read_json("map.geojsonl", lines=True)), pandas.read_csv("map.csv")["name"][0], end=" ")
print(*(len(duckdb.sql("from " + name).fetchall()) for name in ("read_json(\"map.geojsonl\")", "\"map.csv\"", "\"map.parquet\"")))')sh"});
    EXPECT_EQ(counts, "4 4 4 4 4 A, B 4 4 4\n");
}

TEST_F(ExportRows, TheMapIsColouredByATagAndMarksWhatWasAsked) {
    const RenderedPage page = render_page(run_tool({OSMDEX_BINARY, "query", map_file(), "--near", "1,1", "--bbox",
                                                    "0,0,10,10", "--group-by", "tag:name", "--format", "html"}));
    EXPECT_EQ(page.console, Args{});
    EXPECT_THAT(page.text(), testing::AllOf(HasSubstr("|Far (1)|"), HasSubstr("|other or none (4)|")));
    EXPECT_THAT(page.dom, HasSubstr("leaflet-marker-icon mark"));
}

TEST_F(ExportRows, AnExtractHasAllMembersOfWhatItSelects) {
    const std::string map =
        files().write("more.opl", field_and_road + std::string("r1 v1 Mw1@\nr2 v1 Ta=b Mr1@,r2@\n"));
    exported({map, "--filter", "a=b", "-o", files().path("out.osm.pbf")});
    EXPECT_EQ(run_tool({"osmium", "cat", files().path("out.osm.pbf"), "-f", "opl,add_metadata=false", "-t", "way", "-t",
                        "relation"}),
              "w1 Tlanduse=farmland Nn1,n2,n3,n1\nr1 T Mw1@\nr2 Ta=b Mr1@,r2@\n");
    EXPECT_EQ(osmium_counts(files().path("out.osm.pbf")).at("node"), 3);
}

TEST_F(ExportRows, AndorraIn2014IsWhatOsmiumMakesOfIt) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string history = shared_data("history/andorra.osh.pbf");
    const std::string theirs = files().path("theirs.osm.pbf");
    run_tool({"osmium", "time-filter", history, "2014-01-01T00:00:00Z", "-o", theirs});
    const auto missing_in = [](const std::string& file) {
        return Process{{"osmium", "check-refs", "-r", file}}.wait().err;
    };
    make_store(history);
    for (const Args& from : {Args{history}, Args{"--store", store()}}) {
        const std::string ours =
            files().write("ours.osm.pbf", exported(from + Args{"--time", "2014", "--format", "pbf"}));
        EXPECT_TRUE(run_tool({"osmium", "cat", ours, "-f", "opl"}) == run_tool({"osmium", "cat", theirs, "-f", "opl"}));
        EXPECT_EQ(missing_in(ours), missing_in(theirs));
        const Args town{"--bbox", "1.51,42.50,1.54,42.52", "--format", "geojsonl"};
        EXPECT_TRUE(exported(from + town + Args{"--time", "2014"}) == exported(Args{theirs} + town));
    }
    EXPECT_TRUE(failed(run_osmdex({"export", theirs, "--time", "2010"}), 1, {"before this data's history"}));
}

} // namespace
} // namespace osmdex::test
