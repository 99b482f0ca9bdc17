// The store's own promises. None of this needs a cluster.

#include "support/store.hpp"

#include <fmt/format.h>

namespace osmdex::test {
namespace {

class StoreCare : public StoreTest {
protected:
    std::map<std::string, std::string> contents() const {
        std::map<std::string, std::string> files;
        for (const auto& entry : std::filesystem::directory_iterator{store()}) {
            files[entry.path()] = read_file(entry.path());
        }
        return files;
    }

    /// With the signal ignored, a write beyond the limit fails as it does on a full disk.
    static Outcome run_with_file_limit(long bytes, const Args& args) {
        const Args shell = {"sh", "-c", R"(trap '' XFSZ; exec "$@")", "sh"};
        return Process{shell + Args{"prlimit", fmt::format("--fsize={}", bytes), OSMDEX_BINARY} + args}.wait();
    }

    /// Random values, so that they take room however well they are packed.
    static std::string bulky_nodes() {
        std::string opl;
        for (int id = 2; id <= 50'000; ++id) {
            opl += fmt::format("n{} v1 x1 y1 Tref={:x}\n", id, std::hash<std::string>{}(std::to_string(id)));
        }
        return opl;
    }

    /// How many versions are left of a node that is edited at each of the times, with an update after each.
    long versions_after(const std::vector<double>& days) {
        for (const double time : days) {
            feed().publish(fmt::format("n1 v{0} x1 y{0}", ++m_version), day(time));
            EXPECT_TRUE(succeeded(update()));
        }
        return status().at("versions").at("node");
    }

private:
    int m_version = 1;
};

TEST_F(StoreCare, ImportingOverAStoreNeedsReplace) {
    make_store(feed().extract("n1 v1 x1 y1"));
    const Args again = {"import", feed().extract("n1 v1 x1 y1\nn2 v1 x2 y2"), "--store", store(), "--no-index"};
    EXPECT_TRUE(failed_in_one_line(run_osmdex(again), {"--replace"}));
    EXPECT_EQ(status().at("objects").at("node"), 1);
    ASSERT_TRUE(succeeded(run_osmdex(again + Args{"--replace"})));
    EXPECT_EQ(status().at("objects").at("node"), 2);
}

TEST_F(StoreCare, AMissingStoreIsNotCreated) {
    EXPECT_TRUE(failed_in_one_line(update(), {"no store", "osmdex import"}));
    EXPECT_FALSE(std::filesystem::exists(store()));
}

TEST_F(StoreCare, AnUnknownFormatIsRefusedUntouched) {
    const std::string base = feed().extract("n1 v1 x1 y1");
    make_store(base);
    feed().publish("n2 v1 x2 y2");
    Json manifest = Json::parse(read_file(store() + "/osmdex-store.json"));
    manifest.at("format") = 999;
    TempDir{}.write(store() + "/osmdex-store.json", manifest.dump());
    const auto before = contents();
    EXPECT_TRUE(failed_in_one_line(update(), {"format", "999"}));
    EXPECT_TRUE(failed_in_one_line(run_osmdex({"status", "--store", store()}), {"format", "999"}));
    EXPECT_TRUE(failed(run_osmdex({"import", base, "--store", store(), "--no-index", "--replace"}), 1, {"format"}));
    EXPECT_TRUE(contents() == before);
}

TEST_F(StoreCare, AFullDiskLeavesTheLastCommit) {
    make_store(feed().extract("n1 v1 x1 y1"));
    feed().publish(bulky_nodes());
    const long room = status().at("bytes").get<long>() + 65'536;
    // A download meets the limit first; a folder's diff gets as far as the store.
    EXPECT_TRUE(failed(run_with_file_limit(room, update_args()), 1, {"cannot write"}));
    const Args from_folder = update_args({"--source", feed().folder()});
    EXPECT_TRUE(failed(run_with_file_limit(room, from_folder), 1, {"disk", "full"}));
    EXPECT_TRUE(failed(run_with_file_limit(room, from_folder + Args{"--follow"}), 1, {"disk", "full"}));
    EXPECT_EQ(status().at("sequence"), 0);
    EXPECT_EQ(status().at("objects").at("node"), 1);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(status().at("objects").at("node"), 50'000);
}

TEST_F(StoreCare, AFullDiskDuringAReplacementLeavesTheOldStore) {
    make_store(feed().extract("n1 v1 x1 y1"));
    const std::size_t files = contents().size();
    const Args replace = {"import", feed().extract(bulky_nodes()), "--store", store(), "--no-index", "--replace"};
    EXPECT_TRUE(failed(run_with_file_limit(131'072, replace), 1, {"cannot write"}));
    EXPECT_EQ(status().at("objects").at("node"), 1);
    EXPECT_EQ(contents().size(), files);
}

TEST_F(StoreCare, SupersededVersionsStayForThirtyDaysOfTheData) {
    make_store(feed().extract("n1 v1 x1 y1"));
    EXPECT_EQ(versions_after({1, 2, 25}), 4);
    // The version of day 25 was still current 30 days before the end.
    EXPECT_EQ(versions_after({90, 91}), 3);
    EXPECT_EQ(status().at("objects").at("node"), 1);
    EXPECT_GE(status().at("historyFrom"), day(25));
}

TEST_F(StoreCare, AllHistoryCanBeKept) {
    make_store(feed().extract("n1 v1 x1 y1"), {"--keep-history", "all"});
    EXPECT_EQ(versions_after({1, 100, 200, 300}), 5);
}

TEST_F(StoreCare, NothingIsPrunedWhileAChangesetMayBeOpen) {
    make_store(feed().extract("n1 v1 x1 y1"), {"--keep-history", "1h"});
    EXPECT_EQ(versions_after({0.1, 0.5, 0.9, 1}), 5);
}

} // namespace
} // namespace osmdex::test
