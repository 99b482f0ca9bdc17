#include "support/cluster.hpp"
#include "support/opl.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

TEST(CommandLine, HelpGoesToStandardOutput) {
    const std::map<Args, std::string> cases = {
        {{"--help"}, "import"}, {{"import", "--help"}, "--replace"}, {{"export", "--help"}, "--write-mapping"}};
    for (const auto& [args, phrase] : cases) {
        const Outcome outcome = run_osmdex(args);
        EXPECT_TRUE(succeeded(outcome));
        EXPECT_THAT(outcome.out, HasSubstr(phrase));
    }
}

TEST(CommandLine, BadUsageExitsWithTwoAndNamesTheMistake) {
    const TempDir dir;
    const DeadPort server;
    const Args exporting = {"export", dir.write("in.opl", numbered_nodes(1))};
    const Args importing = {"import", dir.path("in.opl"), "--url", server.url()};
    const std::map<Args, std::string> cases = {
        {{"frobnicate"}, "frobnicate"},
        {{"export"}, "file"},
        {exporting + Args{"--frobnicate"}, "--frobnicate"},
        {exporting + Args{"--format", "shapefile"}, "--format"},
        {exporting + Args{"--log-level", "loud"}, "--log-level"},
        {exporting + Args{"--config", dir.write("typo.conf", "indx = town\n")}, "indx"},
        {importing + Args{"--index", "Upper*"}, "Upper*"},
        {importing + Args{"--shards", "0"}, "--shards"},
        {importing + Args{"--connections", "0"}, "--connections"},
        {importing + Args{"--bulk-size", "big"}, "--bulk-size"},
        {importing + Args{"--timeout", "soon"}, "--timeout"},
        {importing + Args{"--gzip", "maybe"}, "--gzip"},
    };
    for (const auto& [args, phrase] : cases) {
        const Outcome outcome = run_osmdex(args);
        EXPECT_TRUE(failed(outcome, 2, {phrase})) << testing::PrintToString(args);
        EXPECT_EQ(outcome.out, "");
    }
}

TEST(CommandLine, OptionsAlsoComeFromTheEnvironmentAndAFile) {
    const TempDir dir;
    const Args plain = {"export", dir.write("in.opl", "n1 v7 x0 y0\n")};
    const Args configured = plain + Args{"--config", dir.write("osmdex.conf", "index = file\nmetadata = true\n")};
    const Environment environment = {{"OSMDEX_INDEX", "variable"}};
    EXPECT_THAT(run_osmdex(plain).out, HasSubstr("\"osm-node\""));
    EXPECT_THAT(run_osmdex(plain, environment).out, HasSubstr("\"variable-node\""));
    EXPECT_THAT(run_osmdex(configured).out, testing::AllOf(HasSubstr("\"file-node\""), HasSubstr("\"version\":7")));
    EXPECT_THAT(run_osmdex(configured + Args{"--index", "flag"}, environment).out, HasSubstr("\"flag-node\""));
    EXPECT_EQ(run_osmdex(plain, {{"OSMDEX_SKIP_UNTAGGED", "true"}}).out, "");
}

TEST(CommandLine, AnOutputFileIsOverwrittenOnlyOnRequest) {
    const TempDir dir;
    const Args args = {"export", dir.write("in.opl", numbered_nodes(2)), "-o", dir.write("out", "precious")};
    const Outcome refused = run_osmdex(args);
    EXPECT_NE(refused.status, 0);
    EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
    EXPECT_EQ(read_file(dir.path("out")), "precious");

    const Outcome outcome = run_osmdex(args + Args{"--overwrite"});
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(parse_bulk(read_file(dir.path("out"))).size(), 2U);
}

TEST(CommandLine, AFullDiskIsAFailure) {
    const TempDir dir;
    const auto file = dir.write("in.opl", numbered_nodes(2));
    Process shell{{"sh", "-c", R"("$0" export "$1" >/dev/full)", OSMDEX_BINARY, file}};
    EXPECT_TRUE(failed(shell.wait(), 1, {"No space left"}));
}

/// Paths of unusable files, each with what its message has to say.
std::map<std::string, Args> unusable_files(const TempDir& dir) {
    std::map<std::string, Args> files = {
        {dir.path("missing.osm.pbf"), {"missing.osm.pbf", "No such file"}},
        {dir.write("zero.osm.pbf", ""), {"zero.osm.pbf", "empty"}},
        {dir.write("zero.opl", ""), {"zero.opl", "empty"}},
        {dir.write("page.osm.pbf", "<html>Not found</html>"), {"page.osm.pbf"}},
        {dir.write("page.osm", "<html>Not found</html>"), {"page.osm"}},
        {dir.write("page.o5m", "<html>Not found</html>"), {"page.o5m"}},
        {dir.write("notes.txt", "notes"), {"notes.txt", "format"}},
        {dir.write("latin1.opl", "n77 x0 y0 Tname=Caf\xe9\n"), {"node", "77", "UTF-8"}},
    };
    const auto source = dir.write("whole.opl", numbered_nodes(20000));
    for (const std::string name : {"cut.osm.pbf", "cut.osm", "cut.osm.gz", "cut.osm.bz2"}) {
        run_tool({"osmium", "cat", source, "-o", dir.path(name)});
        std::filesystem::resize_file(dir.path(name), std::filesystem::file_size(dir.path(name)) * 3 / 4);
        files[dir.path(name)] = {name};
    }
    return files;
}

TEST(CommandLine, ExportReportsAnUnusableFileInOneLine) {
    const TempDir dir;
    for (const auto& [file, phrases] : unusable_files(dir)) {
        EXPECT_TRUE(failed_in_one_line(run_osmdex({"export", file}), phrases)) << file;
    }
}

TEST(CommandLine, AnUnusableMappingIsNamed) {
    const TempDir dir;
    const auto file = dir.write("in.opl", numbered_nodes(1));
    for (const auto& mapping : {dir.path("missing.json"), dir.write("broken.json", "{")}) {
        const Outcome outcome = run_osmdex({"export", file, "--mapping", mapping});
        EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
        EXPECT_THAT(outcome.err, HasSubstr(mapping));
    }
}

TEST(CommandLine, ADeadClusterIsReportedInOneLine) {
    const TempDir dir;
    const DeadPort server;
    const Outcome outcome = run_osmdex({"import", dir.write("in.opl", numbered_nodes(1)), "--url", server.url()});
    EXPECT_TRUE(failed_in_one_line(outcome, {server.url(), "connect"}));
}

TEST(CommandLine, AWebSiteIsNotTakenForACluster) {
    const TempDir dir;
    const MockServer site{[](const Request&) { return Reply{200, "<html>\nWelcome\n</html>"}; }};
    const Outcome outcome = run_osmdex({"import", dir.write("in.opl", numbered_nodes(1)), "--url", site.url()});
    EXPECT_TRUE(failed_in_one_line(outcome, {site.url()}));
}

using ServerCommandLine = ServerTest;

TEST_F(ServerCommandLine, ImportReportsAnUnusableFileInOneLineAndLeavesNothing) {
    auto files = unusable_files(dir());
    const std::string change =
        R"(<osmChange version="0.6"><create><node id="1" version="1" lat="0" lon="0"/></create></osmChange>)";
    files[dir().write("minute.osc", change)] = {"minute.osc", "change file"};
    files[dir().write("misnamed.osm", change)] = {"misnamed.osm", "change"};
    for (const auto& [file, phrases] : files) {
        EXPECT_TRUE(failed_in_one_line(import_file(file), phrases)) << file;
        EXPECT_EQ(indices(), Names{}) << file;
    }
}

} // namespace
} // namespace osmdex::test
