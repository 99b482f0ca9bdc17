#include "support/cluster.hpp"
#include "support/shapes.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

class ServerRealData : public ServerTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_SHARED_DATA();
        ServerTest::SetUp();
    }
};

TEST_F(ServerRealData, TheSampleGivesTheDocumentedDocuments) {
    const Outcome outcome = import_file(shared_data("sample.osm"));
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.out, "");
    const Documents documents = search();
    EXPECT_EQ(documents.size(), 4U);
    EXPECT_EQ(documents, export_file(shared_data("sample.osm")));
    EXPECT_EQ(documents.at("node/497017646"),
              Json::parse(R"({"osmType":"node","osmId":497017646,"centroid":[2.3794174,48.6757054],
        "shape":{"type":"point","coordinates":[2.3794174,48.6757054]},"tags":{}})"));
    EXPECT_EQ(documents.at("way/40849832"), Json::parse(R"({"osmType":"way","osmId":40849832,
        "centroid":[2.3796769,48.6754937],"labelPoint":[2.3796775,48.6754944],
        "lengthKm":0.060806627,"areaKm2":0,"shape":{"type":"linestring",
        "coordinates":[[2.3794174,48.6757054],[2.3795879,48.6755698],[2.3799338,48.6752788]]},
        "tags":{"highway":"residential","name":"Avenue Marc Sangnier"},
        "nameTerms":"=avenumarcsangnier avenu avenumarc marc marcsangnier sangnier","importance":0.14})"));
}

TEST_F(ServerRealData, QueriesFindTheSample) {
    ASSERT_TRUE(succeeded(import_file(shared_data("sample.osm"))));
    const std::string street = "way/40849832";
    const std::map<std::string, Names> cases = {
        {R"({"geo_distance":{"distance":"25m","centroid":[2.3794174,48.6757054]}})",
         {"node/497017646", "node/497017647"}},
        {R"({"geo_bounding_box":{"centroid":{"top_left":[2.3796,48.6755],"bottom_right":[2.38,48.675]}}})",
         {"node/343866517", street}},
        {R"({"geo_shape":{"centroid":{"shape":{"type":"polygon",
             "coordinates":[[[2.3796,48.6754],[2.3798,48.6754],[2.3797,48.6756],[2.3796,48.6754]]]}}}})",
         {street}},
        {R"({"geo_shape":{"shape":{"relation":"intersects",
             "shape":{"type":"envelope","coordinates":[[2.3798,48.6754],[2.3799,48.6753]]}}}})",
         {street}},
        {R"({"geo_shape":{"shape":{"relation":"within",
             "shape":{"type":"envelope","coordinates":[[2.3798,48.6754],[2.38,48.675]]}}}})",
         {"node/343866517"}},
        {R"({"term":{"tags.highway":"residential"}})", {street}},
        {R"({"term":{"tags.name":"Avenue Marc Sangnier"}})", {street}},
        {R"({"match":{"tags.name":"sangnier"}})", {}},
        {R"({"match":{"tags.name.analyzed":"sangnier"}})", {street}},
        {R"({"range":{"lengthKm":{"gt":0.06,"lt":0.061}}})", {street}},
    };
    for (const auto& [query, expected] : cases) {
        EXPECT_EQ(found(Json::parse(query)), expected) << query;
    }
}

TEST_F(ServerRealData, EveryExtractImportsWhole) {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator{shared_data("extracts")}) {
        SCOPED_TRACE(entry.path());
        ++files;
        const Outcome outcome = import_file(entry.path(), {"--replace", "--force"});
        EXPECT_TRUE(succeeded(outcome));
        for (const auto& [type, number] : osmium_counts(entry.path())) {
            EXPECT_EQ(count(type), number) << type;
            EXPECT_EQ(summary_row(outcome, type).read, number) << type;
            EXPECT_EQ(summary_row(outcome, type).indexed, number) << type;
        }
    }
    EXPECT_GT(files, 0);
}

void expect_grid_area(const Json& area, const Documents& documents) {
    const std::string name = area.at("from_type").get<std::string>() + "/" + area.at("from_id").dump();
    SCOPED_TRACE(name);
    const Json& document = documents.at(name);
    ASSERT_TRUE(document.contains("shape"));
    EXPECT_TRUE(well_formed(document.at("shape")));
    if (name == "way/780800") {
        // Its ends are two nodes in one place, so it is not closed.
        EXPECT_EQ(document.at("shape").at("type"), "linestring");
        EXPECT_FALSE(document.contains("shapeIssue"));
    } else if (area.at("wkt") == "INVALID") {
        EXPECT_THAT(document.value("shapeIssue", ""), testing::AnyOf("repaired", "outline"));
    } else {
        EXPECT_TRUE(same_shape(document.at("shape"), area.at("wkt")));
    }
}

TEST_F(ServerRealData, GridAreasAreRightOrMarked) {
    ASSERT_TRUE(succeeded(import_file(shared_data("grid/all.osm"))));
    const Documents documents = search();
    int areas = 0;
    for (const Json& test : Json::parse(read_file(shared_data("grid/tests.json")))) {
        for (const Json& area : test.value("/areas/default"_json_pointer, Json::array())) {
            expect_grid_area(area, documents);
            ++areas;
        }
    }
    EXPECT_GT(areas, 90);
}

} // namespace
} // namespace osmdex::test
