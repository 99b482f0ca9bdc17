// `osmdex store`, pruning, and readers beside a follower.

#include "support/store.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

class StoreUpkeep : public StoreTest {
protected:
    /// Tagged nodes, all at one longitude.
    static std::string nodes_at(int version, int count = 3000) {
        std::string opl;
        for (int id = 1; id <= count; ++id) {
            opl += fmt::format("n{0} v{1} c{1} Tref={0} x{1} y1\n", id, version);
        }
        return opl;
    }

    /// The command that counts the nodes which are at that version's longitude.
    static Args count_at(int version, const std::string& folder) {
        return {OSMDEX_BINARY, "stats",  "count",
                "--store",     folder,   "--format",
                "csv",         "--bbox", fmt::format("{},0,{},2", version - 0.5, version + 0.5)};
    }

    static bool counts_all(const Args& command) { return Process{command}.wait().out.ends_with(",3000\n"); }

    Outcome care(const Args& args) const { return run_osmdex(Args{"store"} + args + Args{"--store", store()}); }

    std::filesystem::path largest_file() const {
        const std::vector<std::filesystem::directory_entry> files(std::filesystem::directory_iterator(store()), {});
        return *std::ranges::max_element(files, {}, [](const auto& file) { return file.file_size(); });
    }

    /// Publishes one diff after another, and each time waits until the command sees it.
    void expect_reader_to_follow(const Args& prefix) {
        for (int version = 2; version <= 4; ++version) {
            feed().publish(nodes_at(version));
            EXPECT_TRUE(eventually([&] { return counts_all(prefix + count_at(version, store())); })) << version;
        }
    }
};

TEST_F(StoreUpkeep, ABackupBesideAFollowerIsOfOneCommitAndCanGoOn) {
    make_store(feed().extract(nodes_at(1)));
    const TempDir folder;
    const std::string backup = folder.path("backup");
    const Process follower = follow();
    for (int version = 2; version <= 9; ++version) {
        feed().publish(nodes_at(version));
        ASSERT_TRUE(succeeded(care({"backup", backup, "--replace"})));
        const int commit = Json::parse(run_tool({OSMDEX_BINARY, "status", "--json", "--store", backup})).at("commit");
        EXPECT_TRUE(counts_all(count_at(commit + 1, backup)));
        EXPECT_TRUE(succeeded(care({"check"})));
    }
    EXPECT_TRUE(failed_in_one_line(care({"backup", backup}), {"--replace"}));
    EXPECT_TRUE(failed(care({"backup", store() + "/.", "--replace"}), 2, {"itself"}));
    EXPECT_TRUE(failed_in_one_line(care({"compact"}), {"another osmdex"}));
    ASSERT_TRUE(succeeded(run_osmdex({"update", "--store", backup, "--source", feed().url()})));
    EXPECT_TRUE(counts_all(count_at(9, backup)));
}

TEST_F(StoreUpkeep, ADamagedStoreDoesNotReplaceABackupAndCanItselfBeReplaced) {
    const std::string base = feed().extract(nodes_at(1));
    make_store(base);
    const TempDir folder;
    ASSERT_TRUE(succeeded(care({"backup", folder.path("backup")})));
    std::string bytes = read_file(largest_file());
    bytes[100] ^= 1;
    folder.write(largest_file().string(), bytes);
    EXPECT_TRUE(failed_in_one_line(care({"check"}), {"damaged", largest_file()}));
    EXPECT_TRUE(failed_in_one_line(care({"backup", folder.path("backup"), "--replace"}), {"damaged"}));
    EXPECT_TRUE(counts_all(count_at(1, folder.path("backup"))));

    folder.write(store() + "/osmdex-store.json", "{\"data\":");
    EXPECT_TRUE(failed_in_one_line(care({"check"}), {"damaged", "--replace --force"}));
    make_store(base, {"--replace", "--force"});
    EXPECT_TRUE(succeeded(care({"check"})));
}

TEST_F(StoreUpkeep, OneThatHasLostItsManifestIsDamagedAndNotLeftOver) {
    make_store(feed().extract(nodes_at(1)));
    const std::string manifest = read_file(store() + "/osmdex-store.json");
    std::filesystem::remove(store() + "/osmdex-store.json");
    EXPECT_TRUE(failed_in_one_line(care({"check"}), {"damaged", "osmdex-store.json"}));
    const Args import = {"import", "absent.osm.pbf", "--store", store(), "--no-index"};
    EXPECT_TRUE(failed(run_osmdex(import), 1, {"--replace"}));
    EXPECT_TRUE(failed(run_osmdex(import + Args{"--replace", "--force"}), 1, {"absent.osm.pbf"}));
    TempDir().write(store() + "/osmdex-store.json", manifest);
    EXPECT_TRUE(counts_all(count_at(1, store())));
}

TEST_F(StoreUpkeep, ACompactionThatCannotRunHoldsUpNoUpdate) {
    make_store(feed().extract(nodes_at(1, 150'000)));
    feed().publish("n1 v2 x2 y2");
    const Outcome outcome = run_osmdex(update_args({"--source", feed().folder(), "--keep-history", "2d", "--force"}),
                                       {{"TMPDIR", "/nonexistent"}});
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, testing::HasSubstr("osmdex store compact"));
    EXPECT_EQ(status().at("sequence"), 1);
}

TEST_F(StoreUpkeep, ABackupIsAsPrivateAsItsStore) {
    make_store(feed().extract("n1 v1 x1 y1"));
    run_tool({"chmod", "-R", "go=", store()});
    const TempDir folder;
    ASSERT_TRUE(succeeded(care({"backup", folder.path("backup")})));
    EXPECT_EQ(run_tool({"find", folder.path("backup"), "-perm", "/077"}), "");
}

TEST_F(StoreUpkeep, MistypedActionsAreRefused) {
    EXPECT_TRUE(failed(care({}), 2, {"check, compact, migrate or backup"}));
    EXPECT_TRUE(failed(care({"backup"}), 2, {"folder"}));
    EXPECT_TRUE(failed(care({"backup", "s3://bucket/store"}), 2, {"folder"}));
    EXPECT_TRUE(failed(care({"check", "DIR"}), 2, {"--store"}));
    EXPECT_TRUE(failed(care({"compact", "--replace"}), 2, {"--replace"}));
    EXPECT_TRUE(failed_in_one_line(care({"migrate"}), {"no store"}));
}

TEST_F(StoreUpkeep, AReaderThatStallsIsShownAndThenFinishesWithItsOwnCommit) {
    make_store(feed().extract(nodes_at(1)));
    EXPECT_THAT(status().at("readers"), testing::IsEmpty());
    const TempDir folder;
    const std::string script = R"("$0" stats rows --store "$1" | { until [ -e "$2" ]; do sleep 0.1; done; cat; })";
    Process reader{{"sh", "-c", script, OSMDEX_BINARY, store(), folder.path("go")}};
    ASSERT_TRUE(eventually([&] { return status().at("readers").size() == 1; }));
    feed().publish(nodes_at(2));
    ASSERT_TRUE(succeeded(update()));
    ASSERT_TRUE(succeeded(care({"compact"})));

    folder.write("go", "");
    const Json features = Json::parse(reader.wait().out).at("features");
    ASSERT_EQ(features.size(), 3000U);
    EXPECT_EQ(features.back().at("geometry").at("coordinates").at(0), 1);
    EXPECT_THAT(status().at("readers"), testing::IsEmpty());
}

TEST_F(StoreUpkeep, AnotherUserReadsBesideAFollowerWhateverItsUmask) {
    const Args as_nobody = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    if (Process{as_nobody + Args{OSMDEX_BINARY, "--version"}}.wait().status != 0) {
        GTEST_SKIP() << "needs root, and a build folder that other users may read";
    }
    make_store(feed().extract(nodes_at(1)));
    run_tool({"chmod", "-R", "a+rX", std::filesystem::path(store()).parent_path()});
    const Process follower{Args{"sh", "-c", R"(umask 077; exec "$@")", "sh", OSMDEX_BINARY} +
                           update_args({"--follow", "--interval", "100ms"})};
    expect_reader_to_follow(as_nobody);
    const Args compact = {OSMDEX_BINARY, "store", "compact", "--store", store()};
    EXPECT_TRUE(failed_in_one_line(Process{as_nobody + compact}.wait(), {"owner"}));
}

TEST_F(StoreUpkeep, AReaderAndAFollowerMayBothBeProcessOne) {
    const Args contained = {"unshare", "--map-root-user", "--pid", "--fork", "--kill-child"};
    if (Process{contained + Args{"true"}}.wait().status != 0) {
        GTEST_SKIP() << "needs the right to make namespaces";
    }
    make_store(feed().extract(nodes_at(1)));
    const Process follower{contained + Args{OSMDEX_BINARY} + update_args({"--follow", "--interval", "100ms"})};
    expect_reader_to_follow(contained);
}

TEST_F(StoreUpkeep, AShorterRetentionPrunesAtOnce) {
    make_store(feed().extract(nodes_at(1)), {"--keep-history", "all"});
    feed().publish(nodes_at(2), day(1));
    feed().publish(nodes_at(3), day(2));
    feed().publish("n9000 v1 c9 x1 y1", day(50));
    ASSERT_TRUE(succeeded(update()));
    const Json before = status();
    ASSERT_EQ(before.at("versions").at("node"), 9001);
    ASSERT_TRUE(succeeded(update({"--keep-history", "10d", "--force"})));
    EXPECT_EQ(status().at("versions").at("node"), 3001);
    EXPECT_EQ(status().at("historyFrom"), day(40));
    EXPECT_LT(status().at("bytes"), before.at("bytes"));
    EXPECT_TRUE(failed(run_osmdex({"changeset", "2", "--store", store(), "--osm-api", "none"}), 1, {"pruned"}));
}

TEST_F(StoreUpkeep, ARegionalStoreForgetsTheRestOfThePlanetButNotWhatItNeeds) {
    make_store(feed().extract("n1 v1 x1 y1"), {"--region", "0,0,2,2", "--keep-history", "all"});
    feed().publish("n1 v2 c5 x1.1 y1\nn2 v1 c5 x50 y50");
    std::vector<int64_t> sizes;
    for (int changeset = 10; sizes.size() < 24;) {
        std::string opl;
        for (int i = 0; i < 3000; ++i, changeset += 1 + i % 200) {
            opl += fmt::format("n{0} v1 c{0} x50 y50\n", changeset);
        }
        feed().publish(opl, day(3.0 * static_cast<double>(sizes.size() + 1)));
        ASSERT_TRUE(succeeded(update()));
        sizes.push_back(status().at("bytes"));
    }
    EXPECT_LT(std::ranges::max(std::span(sizes).last(8)), std::ranges::max(std::span(sizes).first(8)) * 3 / 2);
    const std::string printed = run_tool({OSMDEX_BINARY, "changeset", "5", "--store", store(), "--osm-api", "none"});
    EXPECT_TRUE(Json::parse(printed).at("metadata").contains("incomplete"));
}

} // namespace
} // namespace osmdex::test
