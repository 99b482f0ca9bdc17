#include "small_store.hpp"
#include "store/changes.hpp"
#include "store/retention.hpp"

#include <gmock/gmock.h>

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
    const Snapshot snapshot(small.store());
    for (uint32_t commit = 0; commit < longitudes.size(); ++commit) {
        // With next to no memory, a finder holds one block, and takes single objects out of the others.
        const Context job;
        job.limit_memory(commit % 2 == 0 ? 1000 : MemoryBudget().total);
        ObjectCache cache(snapshot);
        ObjectFinder finder = job.run([&] { return ObjectFinder(cache); });
        std::map<Id, int> found;
        MembersAt members(finder, {commit});
        for (Id id = 0; id <= node_count + 501; ++id) {
            if (const Location place = members.node(id); place.known()) {
                found[id] = place.x / Location::per_degree;
            }
        }
        EXPECT_TRUE(found == longitudes[commit]) << commit;
    }
    EXPECT_EQ(snapshot.state().objects[0], longitudes.back().size());
}

TEST(StoreCommits, ASnapshotDoesNotSeeLaterOnes) {
    SmallStore small("n1 v1 x1 y1");
    const Snapshot before(small.store());
    small.apply("n1 v2 x2 y2", 1);
    ObjectCache cache(before);
    EXPECT_EQ(ObjectFinder(cache).versions({Type::node, 1}).size(), 1U);
    EXPECT_EQ(small.versions_of({Type::node, 1}), "1 2");
}

TEST(StoreIndexes, FindParentsAndWhatHasEverBeenInABox) {
    SmallStore small("n1 v1 x1 y1\nn100 v1 x1.001 y1\nn200 v1 x50 y50\nw10 v1 Nn1,n100\nw50 v1 Nn200\nr7 v1 Mw10@");
    small.apply("n1 v2 x20 y20\nn100 v2 x20.001 y20", 1);
    const Snapshot snapshot(small.store());
    const ObjectId node{Type::node, 100};
    const ObjectId way{Type::way, 10};
    const ObjectId relation{Type::relation, 7};
    EXPECT_THAT(with_parents(snapshot, {node}), testing::ElementsAre(node, way, relation));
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
} // namespace osmdex
