// The user's script: what it can do, what it cannot, and that updates keep to it.

#include "query/fixture.hpp"

#include <fmt/format.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

constexpr const char* scripted_map = R"(n1 v1 x1 y1 Tamenity=cafe,name=One,note=x
n2 v1 x1.001 y1.000001
n3 v1 x1.002 y1
w1 v1 Thighway=primary,maxspeed=30%20%mph Nn1,n2,n3
)";

std::string example_script(const std::string& name) {
    return OSMDEX_SOURCE_DIR "/examples/" + name;
}

Outcome export_with(const std::string& script, const Args& options = {}) {
    const TempDir folder;
    return run_osmdex(
        Args{"export", folder.write("map.opl", scripted_map), "--script", folder.write("my.lua", script)} + options);
}

TEST(Scripts, TheExamplesGiveCategoriesAndRoads) {
    const Documents pois = export_opl(scripted_map, {"--script", example_script("pois.lua")});
    ASSERT_EQ(pois.size(), 1);
    EXPECT_EQ(pois.at("node/1").at("fields"), Json::parse(R"({"category":"food","has_hours":false})"));
    EXPECT_EQ(pois.at("node/1").at("tags"), Json::parse(R"({"amenity":"cafe","name":"One"})"));

    const Json road = export_opl(scripted_map, {"--script", example_script("roads.lua")}).at("way/1");
    EXPECT_EQ(road.at("fields").at("speed"), 48.28);
    EXPECT_NEAR(road.at("fields").at("minutes"), 0.2226 / 48.28 * 60, 1e-3);
    EXPECT_EQ(road.at("shape").at("coordinates"), Json::parse("[[1,1],[1.002,1]]"));
}

TEST(Scripts, NothingIsKeptFromOneObjectToTheNext) {
    const Outcome outcome = export_with(R"(local seen, list = 0, {}
function process(object)
    seen, total, string.calls = seen + 1, (total or 0) + 1, (string.calls or 0) + 1
    list[#list + 1] = object.id
    object.tags = { counts = seen .. total .. string.calls .. #list }
    return object
end)",
                                        {"--columns", "counts", "--format", "csv"});
    EXPECT_EQ(outcome.out, "counts\n1111\n1111\n1111\n1111\n");
}

TEST(Scripts, UntaggedNodesAreSeenOneByOneIfTheScriptTellsThemApart) {
    EXPECT_EQ(
        export_with("function process(o) if o.id == 3 then return o end end", {"--columns", "@id", "--format", "csv"})
            .out,
        "@id\n3\n");
}

TEST(Scripts, KeysComeInOrder) {
    const Outcome outcome = export_with(R"(function process(o)
    local keys = ""
    for key in pairs(o.tags) do keys = keys .. key .. " " end
    o.tags = { keys = keys .. (next(o.tags) or "none") }
    return o
end)",
                                        {"--columns", "keys", "--format", "csv", "--filter", "type:node"});
    EXPECT_EQ(outcome.out, "keys\namenity name note amenity\nnone\nnone\n");
}

TEST(Scripts, AnErrorNamesItsLineAndTheObject) {
    const std::map<std::string, std::string> cases{
        {"io.open('x')", "my.lua:2:"},
        {"os.time()", "'os'"},
        {"require('x')", "'require'"},
        {"load('')", "'load'"},
        {"math.random()", "'random'"},
        {"error({})", "my.lua:2:"},
        {"local x = o.name", "object.tags"},
        {"o.simplfy = 1", "cannot be set"},
        {"while true do end", "my.lua:2: it takes over the limit of 10000000 instructions"},
        {"while true do pcall(function() while true do end end) end", "instructions"},
        {"local s = 'x' while true do s = s .. s end", "my.lua:2: it takes over the limit of 16"},
        {"local function f() return 1 + f() end f()", "my.lua:2:"},
        {"o.fields.other = 1", "not declared"},
        {"o.fields.size = 1.5", "cannot hold 1.5"},
        {"o.tags.a = true", "must be text"},
        {"o.tags.a = '\\xff'", "UTF-8"},
        {"o.simplify = -1", "metres"},
        {"o = 5", "give the object"},
        {"o = o.tags", "give the object"},
        {"o.kind = 'polygon'", "cannot be set"},
        {"osmdex.number('5')", "give the key"},
        {"('a'):rep(255):find('.-.-.-.-.-.-b')", "too many ways"},
        {"string.gsub(('a'):rep(255), '([%]a]*)a(.-)a.-a.-a.-b', '')", "too many ways"},
        {"(''):rep(1 << 60)", "limit"},
        {"table.move({}, 1, 1 << 60, 2)", "limit"}};
    for (const auto& [line, message] : cases) {
        const Outcome outcome =
            export_with(fmt::format("fields = {{ size = 'integer' }} function process(o)\n{}\nreturn o end", line));
        EXPECT_TRUE(failed_in_one_line(outcome, {message, "my.lua:", "for node/1"})) << line;
    }
    EXPECT_TRUE(failed_in_one_line(export_with("function process(o)\n  if then end"), {"my.lua:2:"}));
    EXPECT_TRUE(failed_in_one_line(export_with("x = 1"), {"function process"}));
    EXPECT_TRUE(failed_in_one_line(export_with("fields = { a = 'blob' } function process() end"), {"keyword"}));
}

TEST(Scripts, UsualPatternsWorkOnTheLongestValuesAndWholeNumbersHaveNoPoint) {
    const Outcome outcome = export_with(R"lua(function process(o)
    local long = (("x"):rep(40) .. ","):rep(5) .. "2024-05-06 07:08:09"
    o.tags = { a = select(6, long:match("^(.-),(.-),(.-),(.-),(.-),(.-)$")),
               b = select(6, long:match("(%d+)-(%d+)-(%d+) (%d+):(%d+):(%d+)")), c = osmdex.number("ele", "5") }
    return o
end)lua",
                                        {"--columns", "tag:a,b,c", "--format", "csv", "--filter", "type:way"});
    EXPECT_EQ(outcome.out, "tag:a,b,c\n2024-05-06 07:08:09,09,5\n");
}

class ServerScripts : public QueryFixture {};

TEST_F(ServerScripts, WithEachExampleUpdatesEndAsAFreshImport) {
    SKIP_WITHOUT_SHARED_DATA();
    const auto [base, end] = feed().cut(shared_data("history/andorra.osh.pbf"), "2013-01-01", "2017-01-01", 180);
    for (const char* example : {"pois.lua", "roads.lua"}) {
        const Args script{"--script", example_script(example)};
        ASSERT_TRUE(succeeded(import_file(base, script + Args{"--store", store(), "--replace", "--force"})));
        ASSERT_TRUE(succeeded(update()));
        EXPECT_TRUE(index_equals_file(end, script)) << example;
        const Args all{"--limit", "0", "--sort", "@id", "--format", "geojsonl"};
        EXPECT_TRUE(answer(all) == run_tool(Args{OSMDEX_BINARY, "query", "--store", store()} + all)) << example;
    }
    EXPECT_THAT(answer({"--group-by", "fields.class"}), HasSubstr("fields.class=3"));
    EXPECT_FALSE(found({{"range", {{"fields.speed", {{"gt", 80}}}}}}).empty());
    EXPECT_TRUE(failed(query({"--sort", "fields.category"}), 1, {"no fields.category"}));
}

TEST_F(ServerScripts, AnErrorInAnUpdateRejectsOneDocument) {
    start_from(
        scripted_map,
        {"--script",
         dir().write("my.lua", "function process(o)\nassert(not o.tags.bad)\no.tags.added = 'yes' return o end")});
    feed().publish("n1 v2 x1 y1 Tbad=yes\nn5 v1 x2 y2");
    EXPECT_TRUE(failed(update(), 1, {"my.lua:2:", "node/1", "rejected 1"}));
    EXPECT_TRUE(status().at("failedDocuments").contains("node/1"));
    EXPECT_TRUE(found(term_query("tags.added", "yes")).contains("node/5"));
    EXPECT_TRUE(succeeded(run_osmdex({"query", "--store", store(), "--count"})));
    feed().publish("n1 v3 x1 y1 Tname=Mended");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(status().at("failedDocuments").size(), 0);
    EXPECT_EQ(search().at("node/1").at("tags").at("name"), "Mended");
}

} // namespace
} // namespace osmdex::test
