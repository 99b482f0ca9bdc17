#include "support/opl.hpp"
#include "support/raw_server.hpp"
#include "support/store.hpp"

#include <fmt/format.h>
#include <protozero/pbf_writer.hpp>

namespace osmdex::test {
namespace {

/// Within 1 GB of heap and 10 s of processor time. A sanitizer needs more of both.
Outcome run_capped(const Args& args) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const Args cap{"timeout", "200"};
#else
    const Args cap{"timeout", "60", "prlimit", "--data=1000000000", "--cpu=10"};
#endif
    return Process{cap + Args{OSMDEX_BINARY} + args + Args{"--threads", "2"}}.wait();
}

std::string times_over(const std::string& text, std::size_t count) {
    std::string all = text;
    while (all.size() < text.size() * count) {
        all += all;
    }
    return all.substr(0, text.size() * count);
}

/// 4 GB once unpacked, as gzip and bzip2 both allow one stream after another.
std::string bomb(const std::string& packer, const std::string& start, const std::string& filler) {
    const TempDir dir;
    const auto packed = [&](const std::string& text) { return run_tool({packer, "-c", dir.write("part", text)}); };
    return packed(start) + times_over(packed(times_over(filler, 1'000'000 / filler.size())), 4000);
}

using PbfMessage = std::vector<std::pair<int, std::string>>;

std::string encoded(const PbfMessage& fields) {
    std::string bytes;
    for (const auto& [number, value] : fields) {
        protozero::pbf_writer{bytes}.add_bytes(number, value);
    }
    return bytes;
}

/// A file of one block of nodes, whose keys and values are all the same string of a kilobyte.
std::string pbf_of_nodes(std::size_t count, std::size_t tags) {
    const auto frame = [](const std::string& kind, const std::string& block) {
        const std::string blob = encoded({{1, block}});
        std::string header = encoded({{1, kind}});
        protozero::pbf_writer{header}.add_uint64(3, blob.size());
        return std::string(3, '\0') + static_cast<char>(header.size()) + header + blob;
    };
    const std::string zeros(count, '\0');
    const std::string nodes = encoded({{1, std::string(count, '\2')},
                                       {8, zeros},
                                       {9, zeros},
                                       {10, times_over(std::string(2 * tags, '\1') + '\0', count)}});
    return frame("OSMHeader", encoded({{4, "OsmSchema-V0.6"}})) +
           frame("OSMData",
                 encoded({{1, encoded({{1, ""}, {1, std::string(1000, 'k')}})}, {2, encoded({{2, nodes}})}}));
}

/// Answers every request with `start`, and then `filler` for as long as the client listens.
RawServer endless(const std::string& start, const std::string& filler) {
    return RawServer{[start, piece = times_over(filler, 20'000)](const std::string&, const Connection& client) {
        for (client.write(start); client.write(piece);) {
        }
    }};
}

constexpr auto success_head = "HTTP/1.1 200 OK\r\n\r\n";

TEST(Limits, BombsAndOversizedObjectsAreRefused) {
    const std::string xml = R"(<osm version="0.6">)";
    std::string laughs = R"(<!DOCTYPE osm [<!ENTITY a0 "ha">)";
    for (int i = 0; i < 10; ++i) {
        laughs += fmt::format(R"(<!ENTITY a{} "{}">)", i + 1, times_over(fmt::format("&a{};", i), 10));
    }
    const TempDir dir;
    for (const auto& [name, content, phrase] : std::vector<std::array<std::string, 3>>{
             {"xml.gz", bomb("gzip", xml, " "), "limit"},
             {"opl.bz2", bomb("bzip2", "n1\n", "#" + std::string(999, ' ') + "\n"), "limit of 100 times"},
             {"o5m.gz", bomb("gzip", "\xff\xe0\x04o5m2", {"\x10\x04\x02\0\0\0", 6}), "limit of 100 times"},
             {"entities.osm", laughs + "]>" + xml + R"(<node id="1" user="&a10;"/></osm>)", "line 1"},
             {"strings.pbf", pbf_of_nodes(20'000, 100), "limit of 256MB of text"},
             {"nodes.pbf", pbf_of_nodes(2'000'001, 0), "limit of 2000000 objects"},
             {"tags.pbf", pbf_of_nodes(1, 100'001), "limit of 100000 tags"},
             {"way.osm", xml + R"(<way id="1">)" + times_over(R"(<nd ref="1"/>)", 1'000'001) + "</way></osm>",
              "limit of 1000000 nodes"},
             {"relation.opl", "r1 M" + times_over("w1@,", 1'000'000) + "w1@\n", "limit of 1000000 members"}}) {
        EXPECT_TRUE(failed_in_one_line(run_capped({"export", dir.write(name, content)}), {name, phrase}));
    }
    EXPECT_TRUE(failed(run_capped({"stats", "count", dir.write("one.opl", "n1\n"), "--time", "1990/2022/PT1S"}), 2,
                       {"100000"}));
}

TEST(Limits, ARelationThatRepeatsALongWayGetsNoShape) {
    std::string opl = lattice_nodes() + "w1 N" + times_over("n100,n111,", 999) + "n100\n";
    opl += "r1 Ttype=route M" + times_over("w1@,", 31'999) + "w1@\n";
    opl += "r2 Ttype=multipolygon M" + times_over("w1@,", 31'999) + "w1@\nr3 Ttype=route Mn111@\n";
    const TempDir dir;
    const Outcome outcome = run_capped({"export", dir.write("in.opl", opl)});
    ASSERT_TRUE(failed(outcome, 0, {"relation/1", "relation/2", "limit of 5000000 nodes"}));
    const Documents documents = parse_bulk(outcome.out);
    for (const char* name : {"relation/1", "relation/2"}) {
        EXPECT_FALSE(documents.at(name).contains("shape"));
        EXPECT_EQ(documents.at(name).at("shapeIssue"), "incomplete");
    }
    EXPECT_TRUE(documents.at("relation/3").contains("shape"));
}

TEST(Limits, EndlessRepliesAreRefusedAndNotAskedForAgain) {
    const TempDir dir;
    const Args small{"--memory", "16MB"};
    const auto expect_refusal = [](const RawServer& server, const Args& args, const Args& phrases) {
        const int before = server.requests();
        EXPECT_TRUE(failed_in_one_line(run_capped(args), phrases));
        EXPECT_EQ(server.requests(), before + 1) << args[0];
    };
    const RawServer body = endless(success_head, "n1 x1 y1\n");
    expect_refusal(body, Args{"export", body.url()} + small, {"limit of 16", "--memory"});
    expect_refusal(body, {"import", dir.write("in.opl", "n1\n"), "--url", body.url()}, {"limit of 64"});
    expect_refusal(body, Args{"query", "--url", body.url()} + small, {"limit of 64"});
    const RawServer stated = endless("HTTP/1.1 200 OK\r\nContent-Length: 2000000000000\r\n\r\n", "n1 x1 y1\n");
    expect_refusal(stated, {"export", stated.url()}, {"limit", "TMPDIR"});
    const RawServer headers = endless("HTTP/1.1 200 OK\r\n", "X-More: " + std::string(90, 'x') + "\r\n");
    expect_refusal(headers, {"export", headers.url()}, {"headers", "limit"});
}

TEST(Limits, AFileOfStatedLengthMayBeLargerThanTheMemory) {
    const MockServer mirror{
        [](const Request&) { return Reply{200, times_over("#" + std::string(998, ' ') + "\n", 17'000) + "n1\n"}; }};
    EXPECT_EQ(export_file(mirror.url(), {"--memory", "16MB"}).size(), 1);
}

using FeedLimits = StoreTest;

TEST_F(FeedLimits, ARelationThatRepeatsALongWayMakesItsChangesetIncomplete) {
    make_store(feed().extract("n1 v1 c1 x1 y1\nn2 v1 c1 x2 y2\nw1 v1 c1 N" + times_over("n1,n2,", 999) + "n1\n"));
    feed().publish("r1 v1 c7 i1 uann Ttype=route M" + times_over("w1@,", 31'999) + "n2@\n");
    const TempDir out;
    ASSERT_TRUE(succeeded(run_capped(update_args({"--changesets", out.path(), "--osm-api", "none"}))));
    const Json written = Json::parse(read_file(out.path("7.json")));
    EXPECT_EQ(written.at("metadata").at("incomplete"), true);
    const Json& members = written.at("elements").at(0).at("members");
    EXPECT_EQ(members.front().at("nodes"), Json::array());
    EXPECT_EQ(members.back().at("lon"), "2.0000000");
}

TEST_F(FeedLimits, ABombOrAnEndlessDiffIsFetchedOnceAndLeavesTheStoreWhole) {
    make_store(feed().extract("n1 v1 x1 y1\n"));
    feed().publish("n1 v2 x2 y2\n");
    const std::string packed = bomb("gzip", R"(<osmChange version="0.6"><modify>)", R"(<node id="1" version="2"/>)");
    for (const bool is_endless : {false, true}) {
        std::atomic<int> fetches = 0;
        const RawServer source{[&](const std::string& request, const Connection& client) {
            if (!request.contains(".osc.gz")) {
                client.write(forward_raw(feed().url(), request));
                return;
            }
            ++fetches;
            for (client.write(success_head); client.write(packed) && is_endless;) {
            }
        }};
        EXPECT_TRUE(failed(run_capped(update_args({"--source", source.url(), "--memory", "64MB"})), 1,
                           {"001.osc.gz", "--memory"}));
        EXPECT_EQ(fetches, 1);
    }
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(status().at("sequence"), 1);
}

} // namespace
} // namespace osmdex::test
