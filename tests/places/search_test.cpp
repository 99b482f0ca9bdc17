// What the places index holds, and how it is searched.

#include "places/fixture.hpp"

#include <csignal>

namespace osmdex::test {
namespace {

using testing::ElementsAre;

class ServerPlaceSearch : public PlacesFixture {};

TEST_F(ServerPlaceSearch, AreFoundAsPeopleTypeThem) {
    ASSERT_TRUE(succeeded(import_opl(two_towns)));
    const std::vector<std::pair<const char*, const char*>> cases{{"Aldorf", "node,20"},
                                                                 {"Ald", "node,20"},
                                                                 {"A", "node,20"},
                                                                 {"Aldrof", "node,20"},
                                                                 {"alville", "node,20"},
                                                                 {"Bedorf", "relation,3"},
                                                                 {"roessli bedorf", "node,23"},
                                                                 {"Aldorf, Rossli", "node,22"},
                                                                 {"pferd", "node,23"},
                                                                 {"cafes in Bedorf", "node,23"},
                                                                 {"Hauptstr. Aldorf", "way,11"},
                                                                 {"Haupt Strasse, Bedorf", "way,12"},
                                                                 {"19 Hauptstrasse Bedorf", "node,24"},
                                                                 {"Hauptstrasse 19, 1234", "node,22"},
                                                                 {"Hauptstrasse 4", "way,13"},
                                                                 {"Hauptstrasse 77 Bedorf", "way,12"},
                                                                 {"heimat museum fernau", "node,28"},
                                                                 {"Xyzzy", "nothing"},
                                                                 {"*", "nothing"},
                                                                 {R"(name:* OR "x\)", "nothing"}};
    for (const auto& [text, object] : cases) {
        EXPECT_EQ(first_place(text), object) << text;
    }
    EXPECT_THAT(places({"Aldorf"}), ElementsAre("node,20", "node,21"));
    EXPECT_THAT(places({"Hauptstrasse", "--near", "10.18,50.05"}), ElementsAre("way,12", "way,11"));
    EXPECT_THAT(places({"Hauptstrasse", "--near", "10.01,50.05"}), ElementsAre("way,11", "way,12"));
    EXPECT_THAT(places({"Rössli", "--bbox", "10.1,50,10.2,50.1"}), ElementsAre("node,23"));
    EXPECT_THAT(places({"Rössli Aldorf", "--lang", "fr", "--limit", "1"}, "address"),
                ElementsAre("\"Hauptstrasse 19, 1234 Aldorf, Norland\""));
    EXPECT_EQ(first_place("Hauptstrasse 4", "@lon,@lat,countrycode"), "10.05,50.049,NL");
    EXPECT_EQ(first_place("Heimatmuseum", "city"), "Fernau");
    EXPECT_THAT(places({"--at", "10.1401,50.051"}, "@id,street,name"),
                ElementsAre("24,Hauptstrasse,", "3,,Bedorf", "1,,Norland"));
    EXPECT_TRUE(failed(run_osmdex(Args{"search"} + cluster_args()), 2, {"either"}));
    EXPECT_THAT(hits({"--name", "aldorf"}), ElementsAre("node/20", "relation/2", "node/21"));
}

TEST_F(ServerPlaceSearch, ACutBoundaryIsNotInItsNeighbourAndTheTypedSpellingWins) {
    ASSERT_TRUE(succeeded(import_opl(std::string(two_towns) + R"(n31 v1 x10.01 y50.01 Tname=Michael
n32 v1 x10.02 y50.01 Tname=Michal
r8 v1 Ttype=boundary,boundary=administrative,admin_level=4,name=Westmark,ISO3166-2=AT-8 Mw1@outer,w99@outer
r9 v1 Ttype=boundary,boundary=administrative,admin_level=8,name=Fernau,alt_name=Weitau Mw1@outer,w99@outer,n27@label
)")));
    EXPECT_EQ(first_place("Westmark", "country,countrycode"), "Austria,AT");
    EXPECT_EQ(first_place("Weitau", "@id,country"), "9,");
    EXPECT_EQ(first_place("Fernau"), "node,27");
    EXPECT_EQ(first_place("michal"), "node,32");
    EXPECT_TRUE(failed(run_osmdex(Args{"search", "x", "--columns", "adress"} + cluster_args()), 2, {"no adress"}));
}

TEST_F(ServerPlaceSearch, AScriptMakesNoPlaceOfANodeWithoutTags) {
    const std::string script = dir().write("my.lua", "function process(o) o.tags.name = 'Anon' return o end");
    ASSERT_TRUE(succeeded(import_opl("n1 x1 y1 Ta=b\nn5000 x1 y1", {"--script", script})));
    EXPECT_EQ(count("places"), 1);
}

TEST_F(ServerPlaceSearch, AnImportOfCafesAloneHasTheirAddresses) {
    const std::string script =
        dir().write("my.lua", "function process(o) o.tags = { name = 'Cafe ' .. o.tags.name } return o end");
    ASSERT_TRUE(succeeded(import_opl(two_towns, {"--filter", "amenity=cafe", "--script", script})));
    EXPECT_EQ(count("places"), 2);
    EXPECT_EQ(first_place("cafe rössli aldorf", "name,housenumber,city,country"), "Cafe Rössli,19,Aldorf,Norland");
}

TEST_F(ServerPlaceSearch, NeverTakeOverAnAliasThatIsInUse) {
    const std::string map = dir().write("map.opl", two_towns);
    const Args under_that_name{"import", map, "--url", cluster_url(), "--index", alias("places"), "--replace"};
    ASSERT_TRUE(succeeded(run_osmdex(under_that_name)));
    const long documents = count("places");
    EXPECT_TRUE(failed(import_file(map, {"--replace"}), 1, {"in use", "--no-places"}));
    ASSERT_TRUE(succeeded(import_file(map, {"--no-places"})));
    ASSERT_TRUE(succeeded(import_file(map, {"--no-places", "--replace"})));
    EXPECT_EQ(count("places"), documents);

    ASSERT_TRUE(succeeded(run_osmdex({"indices", "--url", cluster_url(), "--delete", alias("places")})));
    EXPECT_TRUE(failed(run_osmdex(Args{"search", "Aldorf"} + cluster_args()), 1, {"no index", "--no-places"}));
    ASSERT_TRUE(succeeded(import_file(map, {"--replace"})));
    EXPECT_TRUE(failed(run_osmdex(under_that_name), 1, {"holds the places"}));
    EXPECT_EQ(first_place("Aldorf"), "node,20");
}

TEST_F(ServerPlaceSearch, AreServedAsPhotonDoes) {
    ASSERT_TRUE(succeeded(import_opl(two_towns)));
    Serving server(cluster_args() + Args{"--cors", "https://example.org"});
    EXPECT_EQ(Json::parse(server.get("/api?q=aldorf&limit=1&lang=fr").body),
              Json::parse(R"({"type":"FeatureCollection","features":[
        {"type":"Feature","geometry":{"type":"Point","coordinates":[10.05,50.06]},"properties":{"osm_type":"N","osm_id":20,"osm_key":"place",
         "osm_value":"town","type":"city","name":"Alville","country":"Norland","countrycode":"NL","extent":[10,50.1,10.1,50]}}]})"));
    const std::vector<std::pair<const char*, int>> cases{
        {"/api/?q=aldorf&layer=house", 21},
        {"/api?q=aldorf&osm_tag=!place", 21},
        {"/api?q=aldorf&osm_tag=:bus_stop", 21},
        {"/api?q=aldorf&exclude=osm.place.town", 21},
        {"/api?include=osm.amenity.cafe&lat=50.05&lon=10.14", 23},
        {"/api?q=rossli&countrycode=nl&bbox=10.1,50,10.2,50.1", 23},
        {"/structured?street=Hauptstrasse&housenumber=19&city=Bedorf", 24},
        {"/structured?city=Aldorf", 20},
        {"/structured?countrycode=NL", 1},
        {"/reverse?lat=50.051&lon=10.0301", 22},
        {"/reverse?lat=50.051&lon=10.03&radius=5&query_string_filter=osm_key:highway", 11}};
    for (const auto& [target, id] : cases) {
        EXPECT_EQ(server.results(target)[0]["osm_id"], id) << target;
    }
    EXPECT_EQ(server.results("/api?q=rossli&countrycode=DE").size() + server.results("/reverse?lat=0&lon=0").size(), 0);
    for (const char* parts : {"street=Hauptstrasse&city=Fernau", "street=Nebenstrasse&city=Aldorf",
                              "street=Hauptstrasse&postcode=99&city=Aldorf"}) {
        EXPECT_EQ(server.results(std::string("/structured?") + parts), Json::array()) << parts;
    }
    EXPECT_EQ(server.results("/structured?street=Hauptstrasse&housenumber=2&city=Bedorf")[0]["osm_id"], 12);
    EXPECT_EQ(server.results("/api?q=aldorf&lang=FR-ch")[0]["name"], "Alville");
    EXPECT_EQ(server.results("/reverse?lat=50.05&lon=10.185")[0]["osm_id"], 12);
    for (const std::string& target :
         Args{"/api", "/api?q=x&countrycode=li,ch", "/api?q=x&nope=1", "/api?q=x&lat=1", "/api?q=x&limit=many",
              "/api?q=%FF", "/api?q=x&layer=top", "/structured", "/reverse?lat=91&lon=0",
              "/reverse?lat=1&lon=1&query_string_filter=*", "/api?q=" + std::string(2000, 'x')}) {
        const Reply reply = server.get(target);
        EXPECT_EQ(reply.status, 400) << target;
        EXPECT_TRUE(Json::parse(reply.body).contains("message"));
    }
    EXPECT_EQ(Json::parse(server.get("/status").body).at("status"), "Ok");
    const auto head_with = [&](const std::string& header) {
        return run_tool({"curl", "-si", "-H", header, server.url() + "/status"});
    };
    EXPECT_THAT(head_with("Host: elsewhere.example"), testing::HasSubstr(" 403 "));
    EXPECT_THAT(head_with("Origin: https://example.org"), testing::HasSubstr("Allow-Origin: https://example.org"));
    EXPECT_THAT(head_with("Origin: https://example.com"), testing::Not(testing::HasSubstr("Allow-Origin")));

    EXPECT_EQ(run_tool({"/usr/bin/python3", "-c", R"(import sys
from geopy.geocoders import Photon
photon = Photon(domain=sys.argv[1].removeprefix("http://"), scheme="http")
print(photon.geocode("Hauptstrasse 2 Aldorf", location_bias=(50, 10), language="de").longitude, photon.reverse((50.051, 10.13)).raw["properties"]["osm_id"]))",
                        server.url()}),
              "10.04 23\n");
    server.process().signal(SIGTERM);
    EXPECT_TRUE(succeeded(server.process().wait()));
}

TEST_F(ServerPlaceSearch, NearlyAllGeneratedCasesAreRightAtRankOne) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string extract = shared_data("extracts/liechtenstein.osm.pbf");
    const std::string tools = shared_data("../tools");
    ASSERT_TRUE(succeeded(import_file(extract, {"--skip-untagged"})));
    const std::string cases =
        dir().write("cases.tsv", run_tool({tools + "/make-search-cases", extract, "--seed", "15", "--per-kind", "40"}));
    const Serving server(cluster_args());
    const std::string scores = run_tool({tools + "/score-search", cases, "--photon", server.url(), "--misses"});
    EXPECT_GE(std::stod(split(scores).back()), 0.99) << scores;
    EXPECT_EQ(first_place("Vadutz", "name,osm_value"), "Vaduz,town");
    EXPECT_EQ(first_place("Schloss Vaduz", "osm_value"), "castle");
}

} // namespace
} // namespace osmdex::test
