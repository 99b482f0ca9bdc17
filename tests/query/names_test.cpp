// Several names in one cluster: searching them together, listing them, and deleting one.

#include "query/fixture.hpp"
#include <csignal>

namespace osmdex::test {
namespace {

class ServerSeveralNames : public QueryFixture {
protected:
    /// Its name begins with that of the first.
    std::string other() const { return alias("more"); }

    void load_both(const std::string& others_mapping = "{}") const {
        const std::string shared = "n2 Tamenity=cafe,note=b x1.002 y1\n";
        ASSERT_TRUE(succeeded(import_opl("n1 Tamenity=cafe,note=a x1.001 y1\n" + shared)));
        ASSERT_TRUE(succeeded(run_osmdex(
            {"import", dir().write("other.opl", shared + "n3 Tamenity=cafe,note=c x1.003 y1\nn4 x2 y2\n"), "--url",
             cluster_url(), "--index", other(), "--mapping", dir().write("mapping.json", others_mapping)})));
    }

    Outcome indices_command(const Args& options) const {
        return run_osmdex(Args{"indices", "--url", cluster_url()} + options);
    }

    /// The states of a name's indices.
    Args states_of(const std::string& name) const {
        Args states;
        for (const Json& index : Json::parse(indices_command({"--json"}).out)) {
            if (index.at("name") == name) {
                states.push_back(index.at("state"));
            }
        }
        return states;
    }
};

TEST_F(ServerSeveralNames, AQueryGivesEachObjectOnce) {
    load_both(
        R"({"mappings":{"properties":{"tags":{"properties":{"note":{"type":"text","fields":{"exact":{"type":"keyword"}}}}}}}})");
    const Args both = {"--index", other()};
    EXPECT_EQ(hit_set(both + Args{"--filter", "note in (a, b, c)"}), (Names{"node/1", "node/2", "node/3"}));
    EXPECT_EQ(hit_set(both + Args{"--filter", "amenity=cafe", "--limit", "3"}).size(), 3);
    EXPECT_EQ(hits(both + Args{"--near", "1.0021,1", "--limit", "2"}), (Args{"node/2", "node/3"}));
    EXPECT_EQ(answer(both + Args{"--count"}), "4\n");
    EXPECT_EQ(answer(both + Args{"--count", "--filter", "note~\"[bc]\""}), "2\n");
    EXPECT_EQ(answer(both + Args{"--count", "--near", "1,1", "--radius", "250m"}), "2\n");
    EXPECT_TRUE(failed(query({"--index", alias("absent")}), 1, {"no index \"" + alias("absent")}));
    EXPECT_TRUE(
        failed(run_osmdex({"status", "--url", cluster_url(), "--index", alias(), "--index", other()}), 2, {"several"}));
}

TEST_F(ServerSeveralNames, DeletingOneNameLeavesAllElse) {
    load_both();
    const std::string foreign = alias("node-2020");
    call_cluster("PUT", "/" + foreign);
    const Json listed = Json::parse(indices_command({"--json", "--index", other()}).out);
    ASSERT_EQ(listed.size(), 4);
    EXPECT_EQ(listed[0].at("documents"), 3);
    EXPECT_GT(listed[0].at("bytes"), 0);
    EXPECT_LT(listed[0].at("ageSeconds"), 600);
    EXPECT_THAT(indices_command({}).out, testing::HasSubstr(listed[0].at("index").get<std::string>()));

    EXPECT_TRUE(failed(indices_command({"--delete", alias() + "*"}), 2, {"cannot name an index"}));
    EXPECT_TRUE(
        failed(run_osmdex({"indices", "--url", cluster_url()}, {{"OSMDEX_DELETE", alias()}}), 2, {"command line"}));
    ASSERT_TRUE(succeeded(indices_command({"--delete", alias()})));
    EXPECT_EQ(states_of(alias()), Args{});
    EXPECT_EQ(states_of(other()), Args(4, "live"));
    EXPECT_TRUE(indices().contains(foreign));
    EXPECT_TRUE(failed(indices_command({"--delete", alias()}), 1, {"no index under the name"}));
}

TEST_F(ServerSeveralNames, ARunningImportIsShownAndNotDeleted) {
    const GatedProxy gate;
    Process import{Args{OSMDEX_BINARY} + import_args(dir().write("one.opl", "n1 x1 y1\n"), {"--url", gate.url()})};
    ASSERT_TRUE(gate.wait_for_bulks());
    EXPECT_THAT(states_of(alias()), testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("importing")));
    EXPECT_TRUE(failed(indices_command({"--delete", alias()}), 1, {"is running"}));
    import.signal(SIGKILL);
    import.wait();
    EXPECT_THAT(states_of(alias()), testing::Contains("unfinished"));
    EXPECT_TRUE(succeeded(indices_command({"--delete", alias()})));
    EXPECT_EQ(indices(), Names{});
}

} // namespace
} // namespace osmdex::test
