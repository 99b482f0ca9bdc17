// An option is honoured as it was written, or refused.

#include "support/documents.hpp"
#include "support/store.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

class OptionsHonoured : public StoreTest {
protected:
    TempDir dir;
    std::string map =
        dir.write("map.opl", "n1 Tcolour=#ff0000,addr:street=Main%20%#1 x1 y1\nn2 Tcolour=red x2 y2\nw1 Nn1,n2\n");
};

TEST_F(OptionsHonoured, TheOutputsNameChoosesItsFormat) {
    const auto exported = [&](const std::string& name, const Args& options = {}) {
        run_tool(Args{OSMDEX_BINARY, "export", map, "-o", dir.path(name)} + options);
        return read_file(dir.path(name));
    };
    EXPECT_EQ(Json::parse(exported("all.geojson"))["features"].size(), 3U);
    EXPECT_EQ(Json::parse(exported("ways.GeoJSON", {"--filter", "type:way"}))["features"].at(0)["id"], "way/1");
    EXPECT_EQ(Json::parse(exported("none.geojson", {"--filter", "type:relation"}))["features"], Json::array());
    EXPECT_EQ(Json::parse(split(exported("lines.geojsonl")).at(1))["id"], "node/2");
    EXPECT_THAT(exported("sequence.geojsonseq"), testing::StartsWith("\x1e{"));
    EXPECT_EQ(parse_bulk(exported("bulk.ndjson")).size(), 3U);
    EXPECT_EQ(parse_bulk(exported("named.geojson", {"--format", "bulk"})).size(), 3U);
    for (const char* name : {"map.gpkg", "map.osm", "map.geojson.gz"}) {
        EXPECT_TRUE(failed(run_osmdex({"export", map, "-o", dir.path(name)}), 2, {"does not write"})) << name;
    }
}

TEST_F(OptionsHonoured, OneThatWouldHaveNoEffectIsRefused) {
    make_store(feed().extract("n1 v1 x1 y1"));
    const std::string url = DeadPort{}.url();
    const std::vector<std::pair<Args, std::string>> cases{
        {{"stats", "rows", map, "--format", "svg"}, "chart"},
        {{"stats", "count", map, "--store", store()}, "--store"},
        {{"stats", "count", "--store", store(), "--url", url}, "--url"},
        {{"export", map, "--format", "geojsonseq", "--index", "osm"}, "--index"},
        {{"import", map, "--store", dir.path("new"), "--no-index", "--shards", "2"}, "--shards"},
        {{"query", "--url", url, "--count", "--format", "csv"}, "--format"},
        {{"status", "--store", store(), "--url", url}, "--url"},
        {{"changeset", "1", "--store", store(), "--osm-api", "none", "--uploads", "2"}, "--uploads"},
        {{"stats", "count", map, "--user", "bob"}, "--user"},
        {update_args({"--osm-api", url}), "--osm-api"},
        {update_args({"--listen", "9"}), "--follow"},
        {update_args({"--url", url}), "has none"},
        {update_args({"--changeset-feed", dir.path()}), "--changesets"},
        {update_args({feed().diff_file(0)}), "--source"}};
    for (const auto& [args, phrase] : cases) {
        EXPECT_TRUE(failed(run_osmdex(args), 2, {phrase})) << testing::PrintToString(args);
    }
    // Variables serve many commands.
    EXPECT_TRUE(succeeded(run_osmdex(update_args(), {{"OSMDEX_LISTEN", "9"}, {"OSMDEX_URL", url}})));
}

TEST_F(OptionsHonoured, AConfigFileKeepsItsValuesWhole) {
    for (const std::string line : {R"(filter = colour="#ff0000")", R"(filter = 'colour="#ff0000"' # red)",
                                   R"(filter = "addr:street"="Main #1"  # one street)", R"(filter = "id:1")",
                                   R"(filter = id:1 or a="b \" #c")"}) {
        const auto config = dir.write(
            "osmdex.conf",
            "# a comment\nname = Sally's # the owner's\n[export] # another\nskip-untagged # a flag\n" + line + "\r\n");
        EXPECT_THAT(export_file(map, {"--config", config}), testing::ElementsAre(testing::Key("node/1"))) << line;
    }
}

} // namespace
} // namespace osmdex::test
