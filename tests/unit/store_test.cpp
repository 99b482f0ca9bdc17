#include "small_store.hpp"
#include "store/changes.hpp"
#include "store/retention.hpp"

#include <gmock/gmock.h>

#include "store/compaction.hpp"
#include <random>

namespace osmdex {
namespace {

TEST(StoreLinks, AgreeWithAStandardSet) {
    const SmallStore small("n1 v1 x1 y1");
    std::mt19937 random(5);
    std::set<Link> expected;
    for (int round = 0; round < 20; ++round) {
        std::vector<Link> links(1 + random() % 800);
        std::ranges::generate(links, [&] {
            return Link{static_cast<int64_t>(random() % 2000) - 100, static_cast<int64_t>(random() % 500)};
        });
        expected.insert(links.begin(), links.end());
        small.store().write([&](Transaction& transaction) { insert_links(transaction, Table::way_relations, links); });
        const int64_t first = static_cast<int64_t>(random() % 1000) - 150;
        const std::array ranges{KeyRange{first, first + 40}, KeyRange{first + 500, first + 500}};
        std::vector<Link> wanted;
        std::ranges::copy_if(expected, std::back_inserter(wanted), [&](Link link) {
            return (link.from >= first && link.from <= first + 40) || link.from == first + 500;
        });
        ASSERT_TRUE(find_links(Snapshot(small.store()), Table::way_relations, ranges) == wanted) << round;
    }
}

TEST(StoreKeys, SortAsTheirNumbersDo) {
    const std::array<int64_t, 7> numbers{INT64_MIN, -256, -1, 0, 255, 256, INT64_MAX};
    for (size_t i = 0; i < numbers.size(); ++i) {
        EXPECT_EQ(key_number(number_key(numbers[i])), numbers[i]);
        EXPECT_TRUE(i == 0 || number_key(numbers[i - 1]) < number_key(numbers[i])) << numbers[i];
    }
}

TEST(StoreCommits, EachStateCanBeReadAsItWas) {
    constexpr Id node_count = 3000;
    std::mt19937 random(6);
    std::vector<std::map<Id, int>> longitudes(1); // by commit
    std::map<Id, int> version_numbers;
    std::string base;
    for (Id id = 1; id <= node_count; id += 2) {
        base += fmt::format("n{} v{} x{} y1\n", id, ++version_numbers[id], longitudes[0][id] = 1);
    }
    SmallStore small(base);
    for (int day = 1; day <= 8; ++day) {
        auto next = longitudes.back();
        std::string diff;
        for (int edit = 0; edit < 300; ++edit) {
            const Id id = 1 + static_cast<Id>(random() % (node_count + 500));
            diff += fmt::format("n{} v{} ", id, ++version_numbers[id]);
            diff += random() % 4 == 0 && next.erase(id) > 0
                        ? "dD\n"
                        : fmt::format("x{} y1\n", next[id] = static_cast<int>(random() % 30));
        }
        small.apply(diff, day);
        longitudes.push_back(next);
    }
    for (uint32_t commit = 0; commit < longitudes.size(); ++commit) {
        // With next to no memory, a reader holds one block, and copies single objects out of the others.
        const Context job;
        job.limit_memory(commit % 2 == 0 ? 1000 : MemoryBudget().total);
        const Snapshot snapshot = job.run([&] { return Snapshot(small.store()); });
        ObjectReader reader = job.run([&] { return ObjectReader(snapshot); });
        std::map<Id, int> found;
        for (Id id = 0; id <= node_count + 501; ++id) {
            const Location place = reader.location(id, {commit});
            const Object* node = reader.find({Type::node, id}, {commit});
            ASSERT_TRUE(place == (node != nullptr ? node->location : Location{})) << id;
            if (place.known()) {
                found[id] = place.x / Location::per_degree;
            }
        }
        EXPECT_TRUE(found == longitudes[commit]) << commit;
    }
    EXPECT_EQ(Snapshot(small.store()).state().objects[0], longitudes.back().size());
}

TEST(StoreReaders, TurnToATableOnceTheCacheIsTooSmall) {
    constexpr Id node_count = 20'000;
    std::string opl;
    for (Id id = 1; id <= node_count; ++id) {
        opl += fmt::format("n{} v1 x{} y1\n", 3 * id, id % 170);
    }
    SmallStore small(opl);
    small.apply("n30 v2 x-5 y1", 1);
    const Context job;
    job.limit_memory(1000);
    job.run([&] {
        const Snapshot snapshot(small.store());
        ObjectReader reader(snapshot);
        std::mt19937 random(7);
        for (int i = 0; i < 5000; ++i) {
            const Id id = 1 + static_cast<Id>(random() % node_count);
            reader.trim();
            ASSERT_EQ(reader.location(3 * id, {0}).lon(), id % 170);
            ASSERT_TRUE(reader.track(3 * id + 1).empty());
        }
        EXPECT_NE(snapshot.cache().track_table(), nullptr);
        EXPECT_EQ(reader.location(30, {}).lon(), -5);
    });
}

TEST(StoreCommits, ASnapshotDoesNotSeeLaterOnes) {
    SmallStore small("n1 v1 x1 y1");
    const Snapshot before(small.store());
    small.apply("n1 v2 x2 y2", 1);
    EXPECT_EQ(ObjectReader(before).versions({Type::node, 1}).size(), 1U);
    EXPECT_EQ(small.versions_of({Type::node, 1}), "1 2");
}

TEST(StoreIndexes, FindParentsAndWhatHasEverBeenInABox) {
    SmallStore small("n1 v1 x1 y1\nn100 v1 x1.001 y1\nn200 v1 x50 y50\nw10 v1 Nn1,n100\nw50 v1 Nn200\nr7 v1 Mw10@");
    small.apply("n1 v2 x20 y20\nn100 v2 x20.001 y20", 1);
    const Snapshot snapshot(small.store());
    const ObjectId node{Type::node, 100};
    const ObjectId way{Type::way, 10};
    const ObjectId relation{Type::relation, 7};
    EXPECT_THAT(StoreReader(snapshot).with_parents({node}), testing::ElementsAre(node, way, relation));
    for (const double degrees : {1.0, 20.0}) {
        const Location corner = Location::from_degrees(degrees, degrees);
        EXPECT_THAT(find_entities(snapshot, std::array{Box{corner, corner}}),
                    testing::AllOf(testing::IsSupersetOf({way, relation}),
                                   testing::Not(testing::Contains(ObjectId{Type::way, 50}))));
    }
}

TEST(StoreRetention, KeepsTheVersionInForceAtTheHorizonAndWhatACursorNeeds) {
    for (const bool has_cursor : {false, true}) {
        SmallStore small("n1 v1 x1 y1", 10 * seconds_per_day);
        if (has_cursor) {
            small.store().write([](Transaction& transaction) { write_cursor(transaction, "slow", 0); });
        }
        for (int version = 2; version <= 6; ++version) {
            small.apply(fmt::format("n1 v{} x1 y1", version), 7 * (version - 1));
        }
        // The last diff began at day 28, so the horizon is day 18, when version 3 was in force.
        EXPECT_EQ(small.versions_of({Type::node, 1}), has_cursor ? "1 2 3 4 5 6" : "3 4 5 6");
    }
}

} // namespace
TEST(StoreCompaction, DropsTheLinksOfWhatIsPrunedAndKeepsTheRest) {
    SmallStore small("n1 v1 x1 y1\nn100 v1 x50 y50\nw1 v1 Nn1\nr1 v1 Mw1@,r5@", 10 * seconds_per_day);
    small.apply("w1 v2 c7 Nn100\nr1 v2 c7 Mr6@", 1);
    small.apply("n100 v2 c8 x50.1 y50", 20);
    const ObjectId way{Type::way, 1};
    const auto parents_of = [&](ObjectId member, Type type) {
        return find_parents(Snapshot(small.store()), {&member, 1}, type);
    };
    const auto relations_in_relations = [&] {
        return find_links(Snapshot(small.store()), Table::relation_relations, std::array{KeyRange{0, 10}});
    };
    ASSERT_THAT(parents_of({Type::node, 1}, Type::way), testing::ElementsAre(way));
    ASSERT_THAT(relations_in_relations(), testing::ElementsAre(Link{5, 1}, Link{6, 1}));

    compact(small.store());
    EXPECT_THAT(parents_of({Type::node, 1}, Type::way), testing::IsEmpty());
    EXPECT_THAT(parents_of({Type::node, 100}, Type::way), testing::ElementsAre(way));
    EXPECT_THAT(parents_of(way, Type::relation), testing::IsEmpty());
    EXPECT_THAT(relations_in_relations(), testing::ElementsAre(Link{6, 1}));
    const Snapshot snapshot(small.store());
    const Location left = Location::from_degrees(1, 1);
    EXPECT_THAT(find_entities(snapshot, std::array{Box{left, left}}), testing::IsEmpty());
    EXPECT_THAT(list_changesets(snapshot, 1, 100), testing::ElementsAre(8));
    EXPECT_EQ(Commit::read_from(snapshot, 0).value().number, 2U);
    EXPECT_EQ(snapshot.state().covered_from, SmallStore::time_of_day(10));
    EXPECT_EQ(small.versions_of(way), "2");
    EXPECT_EQ(small.versions_of({Type::node, 100}), "1 2");
}

} // namespace osmdex
