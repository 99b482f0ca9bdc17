// What release 0.1.0 left behind goes on working. format-1/make tells how those files came about.

#include "changesets/fixture.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

std::string old_file(const std::string& name) {
    return OSMDEX_SOURCE_DIR "/tests/replication/format-1/" + name;
}

void unpack_old_store(const std::string& store) {
    std::filesystem::remove_all(store);
    run_tool({"tar", "-xzf", old_file("store.tar.gz"), "-C", std::filesystem::path(store).parent_path()});
}

class Migration : public StoreTest {
protected:
    void SetUp() override { unpack_old_store(store()); }

    Args migrate_args() const { return {"store", "migrate", "--store", store()}; }

    std::string data_file() const {
        return store() + "/" + Json::parse(read_file(store() + "/osmdex-store.json")).at("data").get<std::string>();
    }

    Outcome contributions() const {
        return run_osmdex({"stats", "rows", "--view", "contributions", "--store", store()});
    }
};

TEST_F(Migration, AReaderNamesTheCommandAndChangesNothing) {
    const std::string before = read_file(data_file());
    for (const Args& command : {Args{"status"}, {"stats", "count"}, {"changeset", "10"}, {"store", "check"}}) {
        EXPECT_TRUE(failed_in_one_line(run_osmdex(command + Args{"--store", store()}), {"osmdex store migrate"}));
    }
    EXPECT_TRUE(read_file(data_file()) == before);
}

TEST_F(Migration, KeepsTheHistoryAndTheChangesets) {
    const std::string old_data = data_file();
    ASSERT_TRUE(succeeded(run_osmdex(migrate_args())));
    EXPECT_FALSE(std::filesystem::exists(old_data));
    EXPECT_TRUE(succeeded(run_osmdex(migrate_args())));
    EXPECT_TRUE(succeeded(run_osmdex({"store", "check", "--store", store()})));

    const TempDir folder;
    std::string changes = read_file(old_file("changes.opl"));
    changes.erase(changes.find("n900")); // it lies outside the store's region
    const std::string whole = write_osm(folder.path("whole.osh.pbf"), read_file(old_file("history.opl")) + changes);
    EXPECT_EQ(contributions().out, run_tool({OSMDEX_BINARY, "stats", "rows", "--view", "contributions", whole}));
    for (const std::string id : {"10", "11"}) {
        const Outcome printed = run_osmdex({"changeset", id, "--store", store(), "--osm-api", "none"});
        Json changeset = Json::parse(printed.out);
        changeset.erase("osmdex"); // 0.1.0 kept this mark outside the file
        EXPECT_EQ(changeset, Json::parse(read_file(old_file("changeset-" + id + ".json"))));
    }
}

TEST_F(Migration, ThatFailsLeavesTheOldStore) {
    const std::string before = read_file(data_file());
    const Args limited = {"sh", "-c", R"(trap '' XFSZ; exec "$@")", "sh", "prlimit", "--fsize=600", OSMDEX_BINARY};
    EXPECT_TRUE(failed(Process{limited + migrate_args()}.wait(), 1, {"disk is full"}));
    EXPECT_TRUE(read_file(data_file()) == before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(store()), {}), 2);

    // The limit now kills it in the middle of a write.
    const Args killed = {"prlimit", "--fsize=600", "--core=0", OSMDEX_BINARY};
    EXPECT_NE(Process{killed + migrate_args()}.wait().status, 0);
    EXPECT_TRUE(read_file(data_file()) == before);
    EXPECT_TRUE(succeeded(run_osmdex(migrate_args())));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(store()), {}), 3); // with a head and a segment
}

TEST_F(Migration, RefusesAFileThatIsCutShort) {
    const uint64_t size = std::filesystem::file_size(data_file());
    for (uint64_t kept = 0; kept < size / 2; kept += 4096) {
        unpack_old_store(store());
        std::filesystem::resize_file(data_file(), kept);
        EXPECT_TRUE(failed_in_one_line(run_osmdex(migrate_args()), {"damaged"})) << kept;
    }
    make_store(feed().extract("n1 v1 x1 y1"), {"--replace", "--force"});
    EXPECT_EQ(status().at("objects").at("node"), 1);
}

TEST_F(Migration, LetsAnImportTakeOverTheSettings) {
    const Args replace = {"import", feed().extract("n1 v1 x1 y1"), "--store", store(), "--replace", "--no-index"};
    EXPECT_TRUE(failed(run_osmdex(replace), 1, {"changesets that wait"}));
    unpack_old_store(store());
    ASSERT_TRUE(succeeded(run_osmdex(replace + Args{"--drop-output", "changesets"})));
    feed().publish("n2 v1 x1 y1\nn3 v1 x50 y50");
    EXPECT_THAT(update().err, testing::HasSubstr("1 outside the region"));
}

/// The indices have the names that the store remembers, and not this test's own.
class ServerMigration : public StoreServerTest {
protected:
    void SetUp() override {
        StoreServerTest::SetUp();
        if (IsSkipped()) {
            return;
        }
        unpack_old_store(store());
        remove_indices();
        for (const auto& [name, body] : m_indices.items()) {
            call_cluster("PUT", "/" + name, body);
        }
        const Args lines = split(read_file(old_file("documents.ndjson")));
        for (size_t i = 0; i < lines.size(); i += 2) {
            const Json action = Json::parse(lines[i]).at("index");
            call_cluster("PUT", fmt::format("/{}/_doc/{}", action.value("_index", ""), action.value("_id", "")),
                         Json::parse(lines.at(i + 1)));
        }
    }

    void TearDown() override {
        if (!IsSkipped()) {
            remove_indices();
        }
        StoreServerTest::TearDown();
    }

    Outcome update_with(const std::string& opl, const Args& options = {}) const {
        return apply_files(Args{dir().write("diff.opl", dated(opl, day(2))), "--url", cluster_url()} + options);
    }

private:
    void remove_indices() const {
        for (const auto& [name, body] : m_indices.items()) {
            call_cluster("DELETE", "/" + name + "?ignore_unavailable=true");
        }
    }

    Json m_indices = Json::parse(read_file(old_file("indices.json")));
};

TEST_F(ServerMigration, AnUpdateMigratesAndGoesOnIntoTheOldIndexAndTheWaitingChangesets) {
    MockOsmApi api;
    api.set_closed(10, 1);
    api.set_closed(11, 2);
    api.set_closed(12, 2);
    const Args publish = Args{"--changesets", dir().path("files")} + api.options();
    ASSERT_TRUE(succeeded(update_with("n1 v3 c12 x1.5 y1\nn4 v2 c12 dD", publish)));

    const Json way = call_cluster("GET", "/osmdex-format-1-way/_doc/1").at("_source");
    EXPECT_EQ(way.at("shape").at("coordinates"), Json::parse("[[1.5,1],[1.002,1.002]]"));
    EXPECT_EQ(call_cluster("GET", "/osmdex-format-1-node/_count").at("count"), 3);
    for (const char* name : {"10.json", "11.json", "12.json"}) {
        EXPECT_EQ(Json::parse(read_file(dir().path("files/") + name)).at("metadata").at("open"), "false");
    }
    const Json status =
        Json::parse(run_tool({OSMDEX_BINARY, "status", "--json", "--store", store(), "--url", cluster_url()}));
    EXPECT_EQ(status.at("cursors").at("changesets"), Json::parse(R"({"commit":2,"behind":0,"waiting":0})"));
    EXPECT_EQ(status.at("cursors").at("index"), Json::parse(R"({"commit":2,"behind":0})"));
}

TEST_F(ServerMigration, NumbersAndListsMissNoHitInTheOldIndex) {
    ASSERT_TRUE(succeeded(update_with("n8 v1 c12 x1 y1 Tele=900,cuisine=thai;pizza\nn9 v1 c12 x1 y1 Tele=2599",
                                      {"--drop-output", "changesets"})));
    const auto ids = [](const Args& options) {
        return run_tool(Args{OSMDEX_BINARY, "query", "--url", cluster_url(), "--index", "osmdex-format-1", "--columns",
                             "@id", "--format", "csv"} +
                        options);
    };
    EXPECT_EQ(ids({"--filter", "ele>800", "--sort", "ele:desc"}), "@id\n9\n8\n");
    EXPECT_EQ(ids({"--filter", "cuisine has pizza"}), "@id\n8\n");
}

class ServerDocumentsVersion : public StoreServerTest {};

TEST_F(ServerDocumentsVersion, IsRecordedAndALaterOneIsNotWrittenTo) {
    start_from("n1 v1 x1 y1");
    feed().publish("n2 v1 x2 y2");
    ASSERT_TRUE(succeeded(update()));
    const Json mappings = call_cluster("GET", "/" + alias() + "/_mapping");
    for (const auto& [name, index] : mappings.items()) {
        Json meta = index.at("mappings").at("_meta");
        EXPECT_EQ(std::exchange(meta.at("osmdex").at("documents"), 99), 2);
        call_cluster("PUT", "/" + name + "/_mapping", {{"_meta", meta}});
    }
    feed().publish("n3 v1 x2 y2");
    EXPECT_TRUE(failed(update(), 1, {"version 99", "--replace"}));
    refresh();
    EXPECT_EQ(count(), 2);
}

} // namespace
} // namespace osmdex::test
