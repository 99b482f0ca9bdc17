// Updates keep the places as a fresh import would make them.

#include "places/fixture.hpp"

#include <csignal>
#include <random>

namespace osmdex::test {
namespace {

/// A small map in which all that places depend on is edited at random.
class RandomTowns {
public:
    RandomTowns() {
        for (const std::string& line : split(two_towns)) {
            m_objects[line.substr(0, line.find(' '))] = {1, line.substr(line.find(" v1 ") + 4)};
        }
    }

    /// Returns the diff.
    std::string edit(int count) {
        std::set<std::string> edited;
        for (int i = 0; i < count; ++i) {
            const auto [id, content] = random_object();
            if (edited.insert(id).second) {
                auto& [version, old] = m_objects[id];
                old = pick(8) == 0 && version > 0 && (id.size() > 2 || id[0] == 'r') ? "dD" : content;
                ++version;
            }
        }
        return opl([&](const std::string& id, const std::string&) { return edited.contains(id); });
    }

    std::string state() const {
        return opl([](const std::string&, const std::string& content) { return content != "dD"; });
    }

private:
    size_t pick(size_t limit) { return m_random() % limit; }
    std::string one_of(const Args& choices) { return choices[pick(choices.size())]; }
    std::string somewhere() {
        return fmt::format("x{:.4f} y{:.4f}", 9.98 + pick(2400) / 1e4, 49.99 + pick(1200) / 1e4);
    }
    std::string town() { return one_of({"Aldorf", "Bedorf", "Cedorf"}); }
    std::string any_node() { return fmt::format("n{}", 10 + pick(25)); }

    std::pair<std::string, std::string> random_object() {
        switch (pick(9)) {
        case 0:
            return {fmt::format("n{}", 2 + 3 * pick(2)),
                    fmt::format("x{:.3f} y{:.3f}", 10.03 + pick(140) / 1e3, 49.98 + pick(2) * 0.13)};
        case 1:
        case 2:
            return {any_node(), somewhere() + " Tname=" + town() +
                                    ",place=" + one_of({"city", "town", "village", "suburb"}) +
                                    one_of({"", ",wikidata=Q1", ",name:en=X", ",alt_name=Y"})};
        case 3:
        case 4:
            return {any_node(), somewhere() + one_of({"", " Tname=Shop", " Tname=Inn,addr:city=" + town(),
                                                      fmt::format(" Taddr:housenumber={}", 2 * pick(6))})};
        case 5:
        case 6:
            return {fmt::format("w{}", 10 + pick(8)),
                    one_of({"Thighway=path,name=Hauptstrasse", "Thighway=path,name=Hauptstrasse,name:en=Main",
                            "Thighway=path,name=Weg", "Taddr:interpolation=even"}) +
                        " N" + any_node() + "," + any_node()};
        case 7:
            return {fmt::format("r{}", 2 + pick(2)),
                    "Ttype=boundary,boundary=administrative,name=" + town() + ",admin_level=" +
                        one_of({"6", "7", "8", "9"}) + one_of({"", ",wikidata=Q1", ",postal_code=9"}) + " Mw2@outer," +
                        one_of({"w1@outer", "w3@outer", "w99@outer"}) +
                        one_of({"", "," + any_node() + "@label", "," + any_node() + "@admin_centre"})};
        default:
            return {"r4", fmt::format("Ttype=associatedStreet,name=Gasse Mw{}@street,", 10 + pick(8)) + any_node() +
                              "@house," + any_node() + "@house"};
        }
    }

    std::string opl(const std::function<bool(const std::string&, const std::string&)>& wanted) const {
        std::string text;
        for (const auto& [id, object] : m_objects) {
            text += wanted(id, object.second) ? fmt::format("{} v{} {}\n", id, object.first, object.second) : "";
        }
        return text;
    }

    std::mt19937 m_random{15};
    std::map<std::string, std::pair<int, std::string>> m_objects; ///< each with its version
};

class ServerPlaceUpdates : public PlacesFixture {
protected:
    static Json documents_in(const std::string& index) {
        call_cluster("POST", "/" + index + "/_refresh");
        const Json reply = call_cluster("POST", "/" + index + "/_search", {{"size", 10'000}});
        Json documents = Json::object();
        for (const Json& hit : reply.at("hits").at("hits")) {
            documents[hit.at("_id").get<std::string>()] = hit.at("_source");
        }
        EXPECT_GT(documents.size(), 5);
        EXPECT_LT(documents.size(), 10'000);
        return documents;
    }

    /// As a JSON patch.
    std::string differences_from_import_of(const std::string& file) const {
        const std::string fresh = alias() + "fresh";
        run_tool({OSMDEX_BINARY, "import", file, "--url", cluster_url(), "--index", fresh, "--skip-untagged",
                  "--replace", "--force"});
        return Json::diff(documents_in(alias("places")), documents_in(fresh + "-places")).dump();
    }
};

TEST_F(ServerPlaceUpdates, RandomEditsEndAsAFreshImport) {
    RandomTowns towns;
    start_from(towns.state());
    for (int round = 0; round < 30; ++round) {
        const std::string diff = towns.edit(1 + round % 5);
        feed().publish(diff);
        if (round % 3 == 0) {
            // The store gets ahead of the index, which then cannot know what an earlier run has sent.
            EXPECT_EQ(update({"--url", DeadPort().url()}).status, 1);
            feed().publish(towns.edit(3));
        }
        ASSERT_TRUE(succeeded(update()));
        ASSERT_EQ(differences_from_import_of(dir().write("now.opl", towns.state())), "[]") << "round " << round << ":\n"
                                                                                           << diff;
    }
}

TEST_F(ServerPlaceUpdates, AMovedBorderChangesOnlyWhatItPasses) {
    start_from(two_towns);
    feed().publish("n5 v2 x10.101 y50.1");
    EXPECT_THAT(update().err, testing::HasSubstr("changed 2 places")); // the two towns, for their extents
    feed().publish("r3 v2 Ttype=boundary,boundary=administrative,admin_level=8,name=Neudorf Mw2@outer,w3@outer");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(first_place("Hauptstrasse 19 Neudorf", "@id,city"), "24,Neudorf");
}

TEST_F(ServerPlaceUpdates, AndorrasWeeklyDiffsWithKillsEndAsAFreshImport) {
    SKIP_WITHOUT_SHARED_DATA();
    const auto [base, end] = feed().cut(shared_data("history/andorra.osh.pbf"), "2015-01-01", "2017-01-01", 7);
    ASSERT_TRUE(succeeded(import_file(base, {"--store", store(), "--skip-untagged"})));
    for (int sequence = 15; sequence <= 90; sequence += 15) {
        feed().announce(sequence);
        Process run(Args{OSMDEX_BINARY} + update_args());
        ASSERT_TRUE(eventually([&] { return status().at("sequence") == sequence; }));
        std::this_thread::sleep_for(std::chrono::milliseconds(3 * sequence));
        run.signal(SIGKILL);
    }
    feed().announce(105);
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(differences_from_import_of(end), "[]");
}

} // namespace
} // namespace osmdex::test
