#include "changesets/destination.hpp"
#include "changesets/formats.hpp"
#include "small_store.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>

namespace osmdex {
namespace {

class BuiltChangesets : public testing::Test {
protected:
    /// One line for each element, such as "modify way/1: 1 2 > 3 2", with the longitudes of each side's points.
    std::vector<std::string> elements_of(uint32_t id) {
        const Snapshot snapshot(small.store());
        StoreReader reader(snapshot);
        const Changeset changeset = build_changeset(reader, id);
        lacks_data = changeset.lacks_data;
        summary = Json::parse(tag_changes(changeset));
        std::vector<std::string> lines;
        lines.reserve(changeset.elements.size());
        for (const Element& element : changeset.elements) {
            lines.push_back(fmt::format("{} {}:{} >{}", element.indirect ? "reshape" : name_of(element.action),
                                        to_string(element.after.object->object_id()), longitudes(element.before),
                                        longitudes(element.after)));
        }
        return lines;
    }

    static std::string longitudes(const Side& side) {
        const bool is_node = side.object != nullptr && side.object->location.known();
        std::string text;
        for (const Location point : is_node ? std::vector{side.object->location} : side.points) {
            text += point.known() ? fmt::format(" {}", point.lon()) : " ?";
        }
        return text;
    }

    SmallStore small{"n1 v1 c1 x1 y1\nn2 v1 c1 x2 y1\nw1 v1 c1 Thighway=path,surface=dirt Nn1,n2\nr1 v1 c1 Mw1@"};
    bool lacks_data = false;
    Json summary;
};

TEST_F(BuiltChangesets, AMovedNodeReshapesItsParentsAndARetaggedOneDoesNot) {
    small.apply("n1 v2 c10 x3 y1", 1);
    small.apply("n2 v2 c11 Tnote=x x2 y1", 2);
    EXPECT_THAT(elements_of(10), testing::ElementsAre("modify node/1: 1 > 3", "reshape way/1: 1 2 > 3 2",
                                                      "reshape relation/1: 1 2 > 3 2"));
    EXPECT_THAT(elements_of(11), testing::ElementsAre("modify node/2: 2 > 2"));
    EXPECT_FALSE(lacks_data);
}

TEST_F(BuiltChangesets, WithinASecondLowerChangesetsComeFirst) {
    small.apply("n1 v2 c10 x3 y1\nn2 v2 c11 x4 y1", 1);
    EXPECT_THAT(elements_of(10), testing::Contains("reshape way/1: 1 2 > 3 2"));
    EXPECT_THAT(elements_of(11), testing::Contains("reshape way/1: 3 2 > 3 4"));
}

TEST_F(BuiltChangesets, OnlyTheEndsOfItsEditsCount) {
    small.apply("n1 v2 c10 Ta=1 x1 y1\nn5 v1 c10 x5 y1\nn6 v1 c10 x6 y1", 1);
    small.apply("n1 v3 c10 Ta=2 x1 y1\nn5 v2 c10 dD\nn6 v2 c10 x7 y1\nw1 v2 c10 Thighway=path,surface=sand Nn1,n2",
                1.5);
    EXPECT_THAT(elements_of(10),
                testing::ElementsAre("modify node/1: 1 > 1", "create node/6: > 7", "modify way/1: 1 2 > 1 2"));
    EXPECT_EQ(summary, Json::parse(R"({"a":["2"],"surface":["sand","dirt"],"highway":["path"]})"));
}

TEST_F(BuiltChangesets, AMissingMemberOrOldVersionIsMarked) {
    small.apply("w2 v1 c10 Nn1,n9\nn8 v4 c11 x8 y1", 1);
    EXPECT_THAT(elements_of(10), testing::ElementsAre("create way/2: > 1 ?"));
    EXPECT_TRUE(lacks_data);
    EXPECT_THAT(elements_of(11), testing::ElementsAre("create node/8: > 8"));
    EXPECT_TRUE(lacks_data);
}

TEST(StoredChangesetFiles, OneThatCannotBeReadIsNotTakenForDamaged) {
    const test::TempDir scratch;
    const std::string path = scratch.path("10.json");
    const Publication fresh{10, Publication::Format::json, R"({"elements":[],"metadata":{}})", {}};

    scratch.write("10.json", R"({"elements":[)");
    EXPECT_FALSE(knows_more(File(path, O_RDONLY), fresh));

    scratch.write("10.json", R"({"elements":[],"metadata":{"open":"false"}})");
    EXPECT_TRUE(knows_more(File(path, O_RDONLY), fresh));

    // Every read of a file that is open only for writing fails, as on a faulty disk.
    EXPECT_THAT([&] { knows_more(File(path, O_WRONLY), fresh); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("cannot read " + path)));
}

} // namespace
} // namespace osmdex
