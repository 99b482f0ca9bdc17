#include "pipeline/store_care.hpp"
#include "small_store.hpp"
#include "store/store_reader.hpp"
#include "support/random_map.hpp"

#include <gmock/gmock.h>

#include <fstream>

namespace osmdex {
namespace {

/// All that a store can tell, from each of its tables.
std::string describe_store(const Path& folder) {
    const Store store(folder, Access::read);
    const Snapshot snapshot(store);
    std::string text = Json(snapshot.state()).dump() + (Extent::read(snapshot).contains({0, 0}) ? "+" : "-");
    StoreReader reader(snapshot);
    const auto add = [&](const std::vector<ObjectId>& objects) {
        text += fmt::format("{} ", objects.size());
        for (const ObjectId object : objects) {
            for (const Block& block : encode_blocks(reader.versions(object))) {
                text += block.bytes;
            }
        }
    };
    for (auto commit = Commit::read_from(snapshot, 0); commit;
         commit = Commit::read_from(snapshot, commit->number + 1)) {
        add(reader.with_parents(commit->touched));
        text += std::to_string(reader.changeset(commit->changesets.at(0)).candidates.size());
    }
    const Box world{{-Location::max_x, -Location::max_y}, {Location::max_x, Location::max_y}};
    return text + std::to_string(find_entities(snapshot, {&world, 1}).size());
}

void overwrite(const Path& file, const std::string& bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
}

TEST(DamagedStores, GiveTheRightAnswerOrAClearRefusal) {
    test::RandomMap map(3, test::FeedKind::planet);
    std::mt19937 random(9);
    std::string untouched;
    for (int id = 100'000; id < 104'000; ++id) {
        untouched += fmt::format("n{} v1 x1.{} y1\n", id, random() % 1'000'000);
    }
    SmallStore small(map.opl() + untouched);
    for (int day = 1; day <= 3; ++day) {
        small.apply(map.next_diff(5), day);
    }
    const std::string expected = describe_store(small.path());
    std::vector<Path> files(std::filesystem::directory_iterator(small.path()), {});
    ASSERT_GE(files.size(), 4U); // the manifest, the head and two layers

    int answered = 0;
    for (size_t trial = 0; trial < 1000; ++trial) {
        const Path& file = files[trial % files.size()];
        const std::string whole = test::read_file(file);
        std::string damaged = whole;
        const size_t at = random() % (whole.size() - 1); // the manifest's last byte is only a line break
        const auto harm = random() % 10;
        if (harm < 7) {
            damaged[at] = static_cast<char>(damaged[at] ^ (1U << random() % 8));
        } else if (harm < 9) {
            damaged.resize(at);
        } else {
            std::ranges::fill(std::span(damaged).subspan(at, std::min<size_t>(512, whole.size() - at)), '\xff');
        }
        SCOPED_TRACE(fmt::format("{}, harm {} at {}", file.string(), harm, at));
        overwrite(file, damaged);
        const auto is_clear =
            testing::AnyOf(testing::HasSubstr("the store is damaged"), testing::HasSubstr("format version"));
        try {
            EXPECT_TRUE(describe_store(small.path()) == expected);
            ++answered;
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), is_clear);
        }
        EXPECT_THAT([&] { run_store_check(small.path()); }, testing::ThrowsMessage<Error>(is_clear));
        overwrite(file, whole);
    }
    EXPECT_GT(answered, 0); // the damage was in a block that the questions do not need
    EXPECT_NO_THROW(run_store_check(small.path()));
}

} // namespace
} // namespace osmdex
