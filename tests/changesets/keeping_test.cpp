// A published file is never replaced by one that knows less, and no comment waits for a hole in the changeset feed.

#include "fixture.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ChangesetKeeping : public ChangesetTest {
protected:
    /// Moves the store's time on until what was superseded before `horizon` is pruned.
    void prune_until(double horizon) {
        for (const char* node : {"n100", "n200"}) {
            feed().publish(fmt::format("{} v1 c99 x9 y9", node), day(horizon + 30));
            ASSERT_TRUE(succeeded(publish()));
        }
    }

    /// The published files as any copy has them: their bytes alone.
    std::string copy_of_files(const std::string& name) const {
        std::filesystem::create_directory(scratch().path(name));
        for (const auto& file : std::filesystem::directory_iterator(out())) {
            scratch().write(name + "/" + file.path().filename().string(), read_file(file.path()));
        }
        return scratch().path(name);
    }

    static Outcome backfill(const StoreFixture& from, const std::string& target, const Environment& environment = {}) {
        return run_osmdex({"changeset", "10", "--store", from.store(), "--changesets", target, "--osm-api", "none"},
                          environment);
    }
};

TEST_F(ChangesetKeeping, APrunedChangesetIsAnErrorOrSkippedAndCounted) {
    add_diff("n1 v2 c10 x1.5 y1\nn3 v2 c10 x1.5 y2\nn50 v1 c10 x5 y5\nn2 v2 c11 x2.5 y1");
    add_diff("n1 v3 c12 x1.6 y1\nn2 v3 c12 x2.6 y1");
    ASSERT_TRUE(succeeded(publish()));
    prune_until(10);
    for (const char* id : {"10", "11"}) {
        const Outcome outcome = changeset({id});
        EXPECT_TRUE(failed(outcome, 1, {"pruned changeset", id}));
        EXPECT_EQ(outcome.out, "");
    }
    const std::string restored = copy_of_files("restored");
    const Outcome outcome = changeset({"2-200000000", "--changesets", restored});
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("skipped 3 changesets"));
    EXPECT_TRUE(same_files(restored, out()));
}

TEST_F(ChangesetKeeping, OneThatTheHorizonCutsIsPrunedToo) {
    add_diff(dated("n1 v2 c10 x1.5 y1", day(0.5)) + dated("n1 v3 c11 x1.6 y1", day(0.6)) +
             dated("n50 v1 c10 x5 y5", day(0.9)) + dated("n60 v1 c12 x6 y6", day(0.9)));
    ASSERT_TRUE(succeeded(publish()));
    prune_until(0.7);
    add_diff("n2 v2 c13 x2 y1.1"); // its block is written again, without what has expired
    feed().publish("", day(30.7));
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_TRUE(failed(changeset({"10"}), 1, {"pruned changeset 10"}));
    EXPECT_TRUE(succeeded(changeset({"12"})));
}

TEST_F(ChangesetKeeping, ACopyOfAFileStillKnowsWhatItKnew) {
    // Both stores lack a member of the way, and the second lacks the old versions too.
    const std::string edits = "n1 v2 c10 x1.5 y1\nn3 v2 c10 x1.5 y2\nw9 v1 c10 Nn1,n3,n77";
    add_diff(edits);
    ASSERT_TRUE(succeeded(publish()));
    StoreFixture later;
    later.make_store(scratch().write("later.opl", dated(edits, day(0.99))));
    const std::string restored = copy_of_files("restored");
    ASSERT_TRUE(succeeded(backfill(later, restored)));
    EXPECT_TRUE(same_files(restored, out()));
}

TEST_F(ChangesetKeeping, MoreEditsDoNotMakeUpForALostDeletion) {
    add_diff("n4 v2 c10 dD");
    ASSERT_TRUE(succeeded(publish()));
    make_store(feed().extract("n1 v1 c1 x1 y1\nn2 v1 c1 x2 y1", 1), {"--replace"});
    add_diff("n1 v2 c10 x1.5 y1\nn2 v2 c10 x2.5 y1");
    EXPECT_THAT(publish().err, HasSubstr("kept 2 files"));
    EXPECT_THAT(outline(10), testing::Contains("delete node/4 v1>v2"));
}

TEST_F(ChangesetKeeping, AFileKnowsOfEditsThatLeftNoElement) {
    StoreFixture behind;
    behind.make_store(feed().extract("n1 v1 c1 x1 y1"));
    add_diff("n5 v1 c10 x5 y5\nn6 v1 c10 x6 y6");
    ASSERT_TRUE(succeeded(publish()));
    ASSERT_TRUE(succeeded(behind.apply_files({feed().diff_file(1)})));
    add_diff(dated("n6 v2 c10 dD", day(0.99)));
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_THAT(outline(10), ElementsAre("create node/5 v1"));
    const std::string restored = copy_of_files("restored");
    ASSERT_TRUE(succeeded(backfill(behind, restored)));
    EXPECT_TRUE(same_files(restored, out()));
}

TEST_F(ChangesetKeeping, ABackfillKeepsACommentAndMendsADamagedFile) {
    MockOsmApi api;
    api.set_closed(10, 1);
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(publish(api.options())));
    const std::string restored = copy_of_files("restored");
    ASSERT_TRUE(succeeded(backfill(*this, restored)));
    EXPECT_TRUE(same_files(restored, out()));
    scratch().write("restored/10.json", read_file(out() + "/10.json").substr(0, 40));
    scratch().write("restored/10.adiff", "");
    ASSERT_TRUE(succeeded(changeset(Args{"10", "--changesets", restored} + api.options())));
    EXPECT_TRUE(same_files(restored, out()));
}

class ChangesetServerKeeping : public ChangesetKeeping {};

TEST_F(ChangesetServerKeeping, FilesThatWereCopiedToABucketAreKept) {
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
    add_diff("n1 v2 c10 x1.5 y1\nn50 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(publish()));
    const TestBucket bucket;
    for (const std::string name : {"10.json", "10.adiff"}) {
        TestBucket::signed_curl({"--upload-file", out() + "/" + name, bucket.url(name)});
    }
    StoreFixture later;
    later.make_store(scratch().write("later.opl", dated("n50 v1 c10 x5 y5", day(0.99))));
    ASSERT_TRUE(succeeded(backfill(later, bucket.location(), TestBucket::settings())));
    EXPECT_TRUE(bucket.mirrors(out()));
}

TEST_F(ChangesetKeeping, HolesInTheChangesetFeedArePassedOver) {
    const TempDir folder;
    std::filesystem::create_directories(folder.path("000/000"));
    const std::string closed = R"(<changeset id="10" created_at="2020-01-01T12:00:00Z" open="false" num_changes="1">)"
                               R"(<tag k="comment" v="Tea"/></changeset>)";
    for (int number = 1; number <= 6; ++number) {
        const std::string stem = fmt::format("000/000/{:03}", number);
        run_tool({"gzip", folder.write(stem + ".osm", "<osm>" + (number == 6 ? closed : "") + "</osm>")});
        const std::string state =
            fmt::format("---\nlast_run: 2020-01-01 {:02}:00:00.0 Z\nsequence: {}\n", 8 + number, number - 1);
        folder.write(stem + ".state.txt", number == 3 ? "" : state);
        folder.write("state.yaml", state);
    }
    std::filesystem::remove(folder.path("000/000/004.osm.gz"));
    folder.write("000/000/005.osm.gz", "");
    add_diff("n5 v1 c10 t2020-01-01T12:00:30Z x5 y5");
    const Outcome outcome = publish({"--changeset-feed", folder.path()});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("file 4 of"), HasSubstr("file 5 of")));
    EXPECT_EQ(written(10)["metadata"]["tag"], Json::parse(R"([{"k":"comment","v":"Tea"}])"));
}

} // namespace
} // namespace osmdex::test
