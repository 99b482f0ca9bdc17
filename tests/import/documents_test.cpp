#include "support/cluster.hpp"
#include "support/shapes.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using TagList = std::vector<std::pair<std::string, std::string>>;

/// Node N has the Nth tag.
std::string one_node_per_tag(const TagList& tags) {
    std::string opl;
    int id = 0;
    for (const auto& [key, value] : tags) {
        opl += fmt::format("n{} x0 y0 T{}={}\n", ++id, opl_escaped(key), opl_escaped(value));
    }
    return opl;
}

TagList distinct_keys(const std::string& prefix, int number) {
    TagList tags;
    for (int i = 1; i <= number; ++i) {
        tags.emplace_back(fmt::format("{}{}", prefix, i), fmt::format("Value{}", i));
    }
    return tags;
}

class ServerDocuments : public ServerTest {
protected:
    Json fields(const std::string& type = "node") const {
        return call_cluster("GET", "/" + alias(type) + "/_mapping").front().at("mappings").at("properties");
    }

    Json tag_fields(const std::string& type = "node") const {
        return fields(type).at("tags").value("properties", Json::object());
    }

    /// Each tag is in its field or, exactly when it has none, in otherTags; and a search finds it.
    void expect_searchable(const TagList& tags) const {
        const Json mapped = tag_fields();
        const Documents documents = search();
        std::string searches;
        int id = 0;
        for (const auto& [key, value] : tags) {
            ASSERT_NE(documents.at(fmt::format("node/{}", ++id)).contains("otherTags"), mapped.contains(key)) << key;
            const Json query = mapped.contains(key) ? term_query("tags." + key, value)
                                                    : term_query("otherTags", fmt::format("{}={}", key, value));
            searches += "{}\n" + Json{{"query", query}}.dump() + "\n";
        }
        const std::string target = "/" + alias() + "/_msearch?filter_path=responses.status,responses.hits.hits._id";
        const Json replies = Json::parse(send_request(cluster_url(), {"POST", target, searches}).body).at("responses");
        for (std::size_t i = 0; i < tags.size(); ++i) {
            const Json only_hit = Json::array({{{"_id", std::to_string(i + 1)}}});
            ASSERT_EQ(replies.at(i).value("/hits/hits"_json_pointer, Json{}), only_hit) << tags[i].first;
        }
    }
};

TEST_F(ServerDocuments, FiveThousandKeysCostNoTag) {
    const TagList tags = distinct_keys("key", 5000);
    std::string opl = one_node_per_tag(tags);
    opl += "w1 Tzone=busy Nn1\nw2 Tzone=busy Nn1\nw3 Tzone=busy Nn1\n";
    ASSERT_TRUE(succeeded(import_opl(opl)));
    expect_searchable(tags);

    const Json mapped = tag_fields();
    EXPECT_TRUE(mapped.contains("zone")) << "the most used key";
    EXPECT_LT(mapped.size(), 950U) << "updates need room under the limit of 1000 fields";
    EXPECT_EQ(tag_fields("way"), mapped);
    EXPECT_EQ(tag_fields("relation"), mapped);
    const Documents documents = search();
    for (std::size_t i = 0; i < tags.size(); ++i) {
        ASSERT_EQ(documents.at(fmt::format("node/{}", i + 1)).at("tags"), (Json{{tags[i].first, tags[i].second}}));
    }
}

TEST_F(ServerDocuments, AwkwardKeysAndValuesCostNoTag) {
    std::string longest;
    for (int i = 0; i < 255; ++i) {
        longest += "東";
    }
    TagList tags = {
        {"start_date", "2015-09-02"}, {"start_date", "C19"},   {"lanes", "2"}, {"lanes", "many"}, {"note", ""},
        {longest, longest},           {"." + longest, longest}};
    for (const char* key :
         {"a",     "a.b",           ".a",   "a..b",       "a.",  ".", "name:", " ",  "",   "\t",     " a",
          "name",  "name.analyzed", "type", "properties", "_id", "*", "a=b",   "\"", "\\", "{name}", "A",
          "\u3000"}) {
        tags.emplace_back(key, fmt::format("Value {}", tags.size()));
    }
    ASSERT_TRUE(succeeded(import_opl(one_node_per_tag(tags))));
    expect_searchable(tags);
}

TEST_F(ServerDocuments, AKeyGivenTwiceCostsNoTag) {
    ASSERT_TRUE(succeeded(import_opl("n1 x0 y0 Tref=1,ref=2\n")));
    for (const std::string value : {"1", "2"}) {
        const Json either = {term_query("tags.ref", value), term_query("otherTags", "ref=" + value)};
        EXPECT_EQ(found({{"bool", {{"should", either}}}}), Names{"node/1"}) << value;
    }
}

TEST_F(ServerDocuments, NamesCoversEveryNameKeyBlindToCaseAndAccents) {
    TagList tags = {{"name", "Café Zürich"}, {"name.old", "Vieux Château"}, {"operator", "Zürich"}};
    const TagList many = distinct_keys("name:", 1200);
    tags.insert(tags.end(), many.begin(), many.end());
    ASSERT_TRUE(succeeded(import_opl(one_node_per_tag(tags))));
    EXPECT_EQ(found(match_query("names", "ZURICH")), Names{"node/1"});
    EXPECT_EQ(found(match_query("names", "chateau")), Names{"node/2"});
    EXPECT_EQ(found({{"prefix", {{"names", "value"}}}}).size(), many.size());
}

TEST_F(ServerDocuments, AMappingFileNamesKeysAndReplacesTheTemplates) {
    const auto mapping = dir().write("mapping.json", R"({"settings":{"index":{"max_result_window":12345}},"mappings":{
        "properties":{"tags":{"properties":{"rare":{"type":"text"},"unused":{"type":"keyword"}}}},
        "dynamic_templates":[{"all":{"path_match":"tags.*","mapping":{"type":"keyword","ignore_above":99}}}]}})");
    const std::string opl =
        one_node_per_tag(distinct_keys("key", 2000)) + "w1 Trare=Two%20%Words,name=A Nn1\nw2 Tname=B Nn1\n";
    ASSERT_TRUE(succeeded(import_opl(opl, {"--mapping", mapping})));
    EXPECT_EQ(found(match_query("tags.rare", "words")), Names{"way/1"});
    const Json mapped = tag_fields();
    EXPECT_TRUE(mapped.contains("unused"));
    EXPECT_EQ(mapped.at("name").value("ignore_above", 0), 99);
    EXPECT_FALSE(mapped.at("name").contains("/fields/analyzed"_json_pointer));
    EXPECT_EQ(fields().at("shape").at("type"), "geo_shape");
    EXPECT_THAT(call_cluster("GET", "/" + alias("way") + "/_settings").dump(), testing::HasSubstr("12345"));
}

TEST_F(ServerDocuments, AValueThatATypedFieldCannotParseCostsNoDocument) {
    const auto mapping = dir().write("mapping.json", R"({"mappings":{"properties":{
        "tags":{"properties":{"lanes":{"type":"integer"}}}}}})");
    ASSERT_TRUE(succeeded(import_opl("n1 x0 y0 Tlanes=10\nn2 x0 y0 Tlanes=many\n", {"--mapping", mapping})));
    EXPECT_EQ(found({{"range", {{"tags.lanes", {{"gt", 9}}}}}}), Names{"node/1"});
    EXPECT_EQ(search().at("node/2").at("tags").at("lanes"), "many");
}

TEST_F(ServerDocuments, FieldsHaveTheirTypesAndMetadataIsSearchable) {
    const std::string opl =
        "n1 v3 c44 t2020-01-02T03:04:05Z i5 uTest%20%User x0 y0\nn2 x1 y1\nw1 Thighway=path Nn1,n2\n";
    ASSERT_TRUE(succeeded(import_opl(opl, {"--metadata"})));
    const Json way = fields("way");
    const std::map<std::string, std::string> types = {{"centroid", "geo_point"}, {"shape", "geo_shape"},
                                                      {"lengthKm", "double"},    {"areaKm2", "double"},
                                                      {"timestamp", "date"},     {"shapeIssue", "keyword"}};
    for (const auto& [field, type] : types) {
        EXPECT_EQ(way.at(field).at("type"), type) << field;
    }
    const TagList terms = {{"version", "3"},
                           {"changeset", "44"},
                           {"uid", "5"},
                           {"user", "Test User"},
                           {"timestamp", "2020-01-02T03:04:05Z"}};
    for (const auto& [field, value] : terms) {
        EXPECT_EQ(found(term_query(field, value)), Names{"node/1"}) << field;
    }
    const Json reply = call_cluster("POST", "/" + alias() + "/_search",
                                    Json::parse(R"({"aggs":{"a":{"terms":{"field":"tags.highway"}}}})"));
    EXPECT_EQ(reply.at("aggregations").at("a").at("buckets"), Json::parse(R"([{"key":"path","doc_count":1}])"));
}

TEST_F(ServerDocuments, AnExportLoadsIntoItsWrittenMapping) {
    const auto file = dir().write("in.opl", "n1 x0 y0 Tname=Old%20%Mill,a.b=c\nn2 x1 y1\nw1 Nn1,n2\nr1 Mw1@\n");
    const Outcome outcome = run_osmdex({"export", file, "--index", alias(), "--write-mapping", dir().path("mapping")});
    ASSERT_TRUE(succeeded(outcome));
    for (const char* type : {"node", "way", "relation"}) {
        call_cluster("PUT", "/" + alias(type), Json::parse(read_file(dir().path("mapping/" + alias(type) + ".json"))));
    }
    const Reply reply = send_request(cluster_url(), {"POST", "/_bulk?refresh=true", outcome.out});
    EXPECT_EQ(Json::parse(reply.body).at("errors"), false) << reply.body;
    const Json query = {{"query", match_query("tags.name.analyzed", "mill")}};
    EXPECT_EQ(call_cluster("POST", "/" + alias("node") + "/_count", query).at("count"), 1);
}

TEST_F(ServerDocuments, AwkwardShapesImportWhole) {
    const std::string opl = lattice_nodes() + R"(w1 Tref=bow-tie,building=yes Nn100,n122,n120,n102,n100
w2 Tref=a-b-a,building=yes Nn100,n110,n100
w3 Tref=one-node Nn100
w4 Tref=repeated-point,building=yes Nn100,n110,n110,n111,n100
w5 Tref=no-area,building=yes Nn180,n181,n182,n180
w6 Tref=nowhere Nn998,n999
w7 Tref=no-nodes N
r1 Tref=good-and-flat,type=multipolygon Mw4@outer,w5@outer
r2 Tref=first Mn100@,r3@
r3 Tref=second Mr2@
r4 Tref=no-members,type=multipolygon M
)";
    const Outcome outcome = import_opl(opl, {"--skip-untagged"});
    ASSERT_TRUE(succeeded(outcome));
    const Documents documents = search();
    EXPECT_EQ(documents.size(), 11U);
    EXPECT_EQ(documents, export_opl(opl, {"--skip-untagged"})) << "the server should need no fallback";
    for (const auto& [name, document] : documents) {
        EXPECT_EQ(found(term_query("tags.ref", document.at("tags").at("ref"))), Names{name});
    }
    EXPECT_EQ(found(term_query("shapeIssue", "repaired")), (Names{"way/1", "relation/1"}));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("type +read +indexed +incomplete +repaired +outlined +left out"));
    EXPECT_EQ(summary_row(outcome, "node"), (SummaryRow{100, 0, 0, 0, 0, 100}));
}

TEST_F(ServerDocuments, ShapesAtTheEdgesOfTheMapCoverTheRightPlaces) {
    OplBuilder opl;
    const std::string tags = "natural=water";
    const auto crossing = opl.add_way(box_ring(179, 10, -179, 12), tags);
    const auto split_in_two =
        opl.add_relation({box_ring(177, -18, 180, -16), box_ring(-180, -18, -179, -16)}, "type=multipolygon");
    const auto wide = opl.add_way(box_ring(-170, 30, 170, 40), tags);
    const auto wide_clockwise = opl.add_way({{-29, -32}, {91, -45}, {-90, -45}, {-29, -32}}, tags);
    const auto arctic = opl.add_way(box_ring(10, 85, 20, 90), tags);
    // As Antarctica is mapped: along the coast, then down to the pole and back.
    const auto antarctic =
        opl.add_way({{-180, -80}, {-60, -75}, {60, -75}, {180, -80}, {180, -90}, {-180, -90}, {-180, -80}}, tags);
    ASSERT_TRUE(succeeded(import_opl(opl.str(), {"--skip-untagged"})));
    const std::map<LonLat, Names> cases = {
        {{179.5, 11}, {crossing}},
        {{-179.5, 11}, {crossing}},
        {{0, 11}, {}},
        {{178, -17}, {split_in_two}},
        {{-179.5, -17}, {split_in_two}},
        {{0, -17}, {}},
        {{0, 35}, {wide}},
        {{175, 35}, {}},
        {{0, -42}, {wide_clockwise}},
        {{170, -44}, {}},
        {{15, 89.9}, {arctic}},
        {{0, -89}, {antarctic}},
        {{179, -85}, {antarctic}},
        {{0, -70}, {}},
    };
    for (const auto& [point, expected] : cases) {
        EXPECT_EQ(found(shape_at(point[0], point[1])), expected) << point[0] << "," << point[1];
    }
}

} // namespace
} // namespace osmdex::test
