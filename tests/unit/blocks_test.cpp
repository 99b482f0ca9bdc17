#include "base/error.hpp"
#include "input/sorted_input.hpp"
#include "osm/id_map.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace osmdex {
namespace {

ObjectBuffer random_objects(Type type, std::mt19937_64& random) {
    const std::array<std::string, 5> words{"", "name", "Köln", "a\"b", std::string(300, 'x')};
    const auto word = [&]() -> std::string_view { return words.at(random() % words.size()); };
    const auto small = [&] {
        return static_cast<uint32_t>(random() % 3 == 0 ? random() % 4'000'000'000 : random() % 2);
    };
    ObjectBuffer buffer;
    for (Id id = -5000; buffer.objects.size() < 3000; id += static_cast<Id>(random() % 2 << random() % 40)) {
        const std::vector<Tag> tags(random() % 3, Tag{word(), word()});
        const std::vector<Id> nodes(type == Type::way ? random() % 4 : 0, static_cast<Id>(random()));
        const std::vector<Member> members(type == Type::relation ? random() % 4 : 0,
                                          Member{all_types.at(random() % 3), static_cast<Id>(random()), word()});
        const uint32_t timestamp = small();
        const Location place =
            random() % 4 == 0 ? Location{} : Location{Location::max_x * (random() % 2 == 0 ? 1 : -1), 7};
        buffer.add({id, type, static_cast<State>(random() % 3), random() % 2 == 0, small(), timestamp,
                    timestamp + small() % 9, small(), small(), small(), place, word(), tags, nodes, members});
    }
    return buffer;
}

auto all_fields(const Object& o) {
    return std::tuple(o.id, o.type, o.state, o.is_modified, o.version, o.timestamp, o.time, o.changeset, o.uid,
                      o.commit, o.location, o.user, std::vector(o.tags.begin(), o.tags.end()),
                      std::vector(o.nodes.begin(), o.nodes.end()), std::vector(o.members.begin(), o.members.end()));
}

TEST(Blocks, GiveBackEveryFieldAndKeepAnObjectsVersionsTogether) {
    std::mt19937_64 random(1);
    for (const Type type : all_types) {
        const ObjectBuffer original = random_objects(type, random);
        ObjectBuffer decoded;
        for (const Block& block : encode_blocks(original.objects)) {
            EXPECT_TRUE(decoded.objects.empty() || decoded.objects.back().id < block.first);
            decode_block(type, block.bytes, decoded);
        }
        ASSERT_EQ(decoded.objects.size(), original.objects.size());
        for (size_t i = 0; i < original.objects.size(); ++i) {
            ASSERT_TRUE(all_fields(decoded.objects[i]) == all_fields(original.objects[i])) << i;
        }
    }
}

TEST(Blocks, CutInsideAnObjectAreRefused) {
    std::mt19937_64 random(2);
    const std::string bytes = encode_blocks(random_objects(Type::relation, random).objects)[0].bytes;
    ObjectBuffer decoded;
    EXPECT_THROW(decode_block(Type::relation, bytes.substr(0, bytes.size() - 1), decoded), Error);
}

TEST(IdMaps, AgreeWithAStandardMap) {
    std::mt19937_64 random(3);
    std::map<Id, uint64_t> expected;
    IdMap<uint64_t> map;
    for (Id id = -100'000; expected.size() < 200'000; id += 1 + static_cast<Id>(random() % 2 << random() % 9)) {
        map.add(id, expected[id] = random());
    }
    map.finish();
    IdMap<uint64_t>::Hint hint;
    for (int i = 0; i < 100'000; ++i) {
        const Id id = std::uniform_int_distribution<Id>(-101'000, expected.rbegin()->first + 1000)(random);
        const uint64_t* found = map.find(id, hint);
        ASSERT_EQ(found != nullptr, expected.contains(id)) << id;
        ASSERT_TRUE(found == nullptr || *found == expected[id]) << id;
    }
}

TEST(SortedInputs, HoldTheNewestVersionOfEachObjectHoweverTheFilesOverlap) {
    std::mt19937 random(4);
    const test::TempDir folder;
    std::map<Id, uint32_t> expected;
    std::vector<std::string> files;
    for (const uint32_t spread : {1U, 1U, 40U, 100'000U, 3U}) {
        std::string opl;
        const Id start = static_cast<Id>(random() % 100'000);
        for (Id i = 0; i < 40'000; ++i) {
            const Id id = start + i + static_cast<Id>(random() % spread);
            const uint32_t version = 1 + random() % 9;
            expected[id] = std::max(expected[id], version);
            opl += fmt::format("n{} v{} x1 y1\n", id, version);
        }
        files.push_back(folder.write(std::to_string(files.size()), opl));
    }
    const SortedInput data(InputFile::open_all(files));
    std::vector<std::pair<const Id, uint32_t>> found;
    for (auto block = data.find_block(Type::node, lowest_id); block; block = data.find_block(Type::node, *block + 1)) {
        ObjectBuffer buffer;
        data.read_block(Type::node, *block, buffer);
        for (const Object& node : buffer.objects) {
            found.emplace_back(node.id, node.version);
        }
    }
    EXPECT_TRUE(std::ranges::equal(found, expected));
}

} // namespace
} // namespace osmdex
