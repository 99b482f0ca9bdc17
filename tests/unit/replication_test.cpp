#include "small_store.hpp"

#include <gtest/gtest.h>

namespace osmdex {
namespace {

TEST(FeedStates, AreReadAsServersWriteThem) {
    const auto state =
        parse_state("#Thu Jan 02\r\ntxnMax=1\r\ntimestamp=2020-01-02T03\\:04\\:05Z\r\nsequenceNumber=6012443\r\n");
    ASSERT_TRUE(state);
    EXPECT_EQ(sequence_path(state->sequence), "006/012/443");
    EXPECT_EQ(state->time, 1'577'934'245);
    EXPECT_EQ(parse_changeset_state("---\nlast_run: 2020-01-02 03:04:05.9 +00:00\nsequence: 7\n").value().sequence, 8);
    for (const char* cut : {"", "sequenceNumber=7\n", "sequenceNumber=7\ntimestamp=2020-01-02T03\\:04"}) {
        EXPECT_FALSE(parse_state(cut)) << cut;
    }
}

TEST(FeedStates, AreFoundByTimeAroundGaps) {
    const test::TempDir folder;
    std::filesystem::create_directories(folder.path("000/000"));
    const auto exists = [](int sequence) { return sequence >= 20 && sequence % 7 != 0; };
    for (int sequence = 0; sequence <= 100; ++sequence) {
        if (exists(sequence)) {
            folder.write(sequence_path(sequence) + ".state.txt",
                         fmt::format("sequenceNumber={}\ntimestamp={}\n", sequence, test::day(sequence)));
        }
    }
    Feed feed(folder.path(), {}, {});
    const FeedState newest = feed.state(100).value();
    for (int day = 21; day <= 101; ++day) {
        EXPECT_EQ(feed.last_before(SmallStore::time_of_day(day), newest).sequence, exists(day - 1) ? day - 1 : day - 2)
            << day;
    }
    EXPECT_EQ(feed.last_before(SmallStore::time_of_day(3), newest).sequence, 20);
}

TEST(AppliedDiffs, StoreExactlyTheChangesThatAreNews) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"n1 v4 x2 y2"}, "3 4"},
        {{"n1 v2 x2 y2"}, "3"},
        {{"n1 v3 x1 y1"}, "3"},
        {{"n1 v5 x2 y2\nn1 v4 x3 y3"}, "3 4 5"},
        {{"n1 v4 dD", "n1 v4 dD"}, "3 -4"},
        // Geofabrik's delete repeats the version, which may come back.
        {{"n1 v3 dD", "n1 v3 x1 y1"}, "3 -3 3"},
        // Without version numbers, the content decides.
        {{"n1 x1 y1", "n1 x2 y2"}, "3 3"}};
    for (const auto& [diffs, expected] : cases) {
        SmallStore small("n1 v3 x1 y1");
        for (int day = 0; const std::string& diff : diffs) {
            small.apply(diff, ++day);
        }
        EXPECT_EQ(small.versions_of({Type::node, 1}), expected) << diffs[0];
    }
}

TEST(AppliedDiffs, AVersionTakesEffectNoEarlierThanTheOneBefore) {
    SmallStore small("n1 v1 x1 y1");
    const ChangeCounts counts = small.apply(
        test::dated("n1 v2 x2 y2", test::day(0.8)) + test::dated("n1 v3 x3 y3\nn1 v1 x1 y1", test::day(0.5)), 1);
    EXPECT_EQ(counts.applied, 2U);
    EXPECT_EQ(counts.known, 1U);
    const Snapshot snapshot(small.store());
    StoreReader reader(snapshot);
    const Object& last = reader.versions({Type::node, 1}).back();
    EXPECT_EQ(last.timestamp, SmallStore::time_of_day(0.5));
    EXPECT_EQ(last.time, SmallStore::time_of_day(0.8));
}

} // namespace
} // namespace osmdex
