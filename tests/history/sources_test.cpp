// A file, a store that updates brought to the same state, and the cluster give the same answers.

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"
#include "indexer/history/cluster_history.hpp"
#include "output/statistics.hpp"
#include "support/proxy.hpp"
#include "support/store.hpp"

#include <gmock/gmock.h>

#include <random>

namespace osmdex::test {
namespace {

/// Few objects under many edits, by changesets that interleave and span days. Edits may share a second, or reach the
/// feed a day late, and members may be deleted or missing.
class TangledHistory {
public:
    explicit TangledHistory(unsigned seed) : m_random(seed) {}

    /// The edits up to the next `day`, as OPL.
    std::string next_diff(int edits) {
        std::map<std::array<int, 3>, std::string> lines;
        for (int i = 0; i < edits; ++i) {
            const int type = std::array{0, 0, 0, 1, 1, 2}.at(pick(6));
            const int id = 1 + pick(id_limits.at(type));
            m_changeset += pick(12) == 0 ? 1 : 0;
            // A burst on one object is what makes changesets absorb their own edits.
            for (int burst = pick(4) == 0 ? 4 : 1; burst > 0; --burst) {
                m_hour += pick(6) == 0 ? 0 : 0.01;
                const std::string line = edit(type, id);
                lines[{type, id, m_objects[{type, id}].version}] = line;
            }
        }
        m_hour = 24 * ++m_day;
        std::string diff;
        for (const auto& [order, line] : lines) {
            diff += line;
        }
        m_all.merge(lines);
        return diff;
    }

    std::string write(const std::string& path) const {
        std::string opl;
        for (const auto& [order, line] : m_all) {
            opl += line;
        }
        return write_osm(path, opl);
    }

    Tabulation question(Time earliest) {
        Tabulation asked;
        Scope& scope = asked.scope;
        scope.view = pick(3) == 0 ? View::snapshots : View::contributions;
        scope.filter = Filter(pick(8) == 0 ? "" : filter(pick(3), scope.view));
        for (int count = pick(4) == 0 ? 0 : 2 + pick(4); std::ssize(scope.times) < count; sort_unique(scope.times)) {
            const int whole_days = pick(m_day + 1);
            scope.times.push_back(std::max(earliest, *parse_time(day(whole_days + pick(40) * 0.01 / 24))));
        }
        if (pick(5) == 0) {
            scope.areas.emplace_back(Region::from_box("7.001,43.001,7.004,43.005"));
        }
        asked.reducer = static_cast<Reducer>(pick(6));
        asked.quantity = static_cast<Quantity>(pick(4));
        for (const Grouping& grouping : {Grouping{Grouping::tag, "building"}, Grouping{Grouping::type},
                                         Grouping{Grouping::user}, Grouping{Grouping::contribution_type}}) {
            if (pick(2) == 0 && (scope.view == View::contributions || grouping.by != Grouping::contribution_type)) {
                asked.groups.push_back(grouping);
            }
        }
        if (pick(8) == 0) {
            asked.groups.push_back({Grouping::boundary});
            asked.boundaries = {{"west", Region::from_box("7,43,7.003,43.01")},
                                {"north", Region::from_box("7,43.0035,7.01,43.01")}};
        }
        return asked;
    }

private:
    static constexpr std::array id_limits{20, 9, 4};
    struct Latest {
        int version = 0;
        double hour = 0;
        std::string tags;
        std::string geometry;
    };

    int pick(size_t limit) { return static_cast<int>(m_random() % limit); }
    std::string one_of(const Args& choices) { return choices[pick(choices.size())]; }

    std::string geometry(int type) {
        if (type == 0) {
            const int x = pick(7);
            return fmt::format("x7.00{} y43.00{}", x, pick(7));
        }
        Args members;
        for (int size = 1 + pick(4); size > 0; --size) {
            const int member_type = type == 2 && pick(4) > 0 ? 1 : 0;
            members.push_back(fmt::format("{}{}{}", member_type == 0 ? 'n' : 'w',
                                          1 + pick(id_limits.at(member_type) + 1), type == 2 ? "@outer" : ""));
        }
        if (type == 1 && members.size() > 2) {
            members.push_back(members[0]);
        }
        return fmt::format("{}{}", type == 1 ? 'N' : 'M', fmt::join(members, ","));
    }

    std::string edit(int type, int id) {
        Latest& object = m_objects[{type, id}];
        const bool is_new = object.version++ == 0;
        if (is_new || pick(2) == 0) {
            object.geometry = geometry(type);
        }
        if (is_new || pick(2) == 0) {
            object.tags = one_of({"", "building=yes", "building=hut,name=a", "highway=path", "building=yes,area=no"});
            object.tags += type == 2 && !object.tags.empty() ? one_of({",type=multipolygon", ",type=route"}) : "";
        }
        object.hour = std::max(object.hour, m_hour - (pick(15) == 0 ? 24 : 0));
        const int changeset = m_changeset + pick(3);
        return fmt::format("{}{} v{} t{} c{} i{} umapper {}\n", std::string_view("nwr").at(type), id, object.version,
                           day(object.hour / 24), changeset, 1 + changeset % 4,
                           !is_new && pick(8) == 0 ? "dD" : "T" + object.tags + " " + object.geometry);
    }

    std::string filter(int depth, View view) {
        if (depth > 0) {
            const std::string first = filter(depth - 1, view);
            const std::string join = one_of({"and", "or", "or"});
            return fmt::format("({} {} {})", first, join, filter(depth - 1, view));
        }
        const std::string sign = pick(4) == 0 ? "not " : "";
        if (view == View::contributions && pick(10) == 0) {
            return sign + one_of({"contributor:(1,2)", "changeset:(5..15)"});
        }
        return sign + one_of({"building=*", "building=yes", "building in (hut, shed)", "highway=path", "name=a",
                              "type:way", "type:node", "id:(2..6)", "geometry:polygon", "geometry:line",
                              "geometry:other", "area:(30000..)", "length:(..400)", "geometry.vertices:(3..)"});
    }

    std::mt19937 m_random;
    int m_day = 0;
    double m_hour = 0;
    int m_changeset = 1;
    std::map<std::pair<int, int>, Latest> m_objects;
    std::map<std::array<int, 3>, std::string> m_all;
};

/// The figures by time and group.
std::map<std::string, double> figures_from(const std::shared_ptr<const History>& source, const Tabulation& asked) {
    const Totals totals = tabulate(*source, asked);
    std::map<std::string, double> figures;
    for (const auto& [names, series] : totals) {
        for (const auto& [time, total] : series) {
            const auto key = fmt::format("{} {} ", asked.scope.times.empty() ? 0 : time, fmt::join(names, ","));
            figures[key + "count"] = static_cast<double>(total.count);
            figures[key + "sum"] = asked.reducer == Reducer::quantiles ? total.quantiles(0.5) : total.sum;
            for (const uint32_t id : total.ids) {
                figures[key + std::to_string(id)] = 1;
            }
        }
    }
    return figures;
}

Args rows_from(const std::shared_ptr<const History>& source, const Scope& scope) {
    const RowWriter rows({.format = RowFormat::geojsonl}, {});
    const auto row = [&](const auto& item) {
        Text text;
        encode_row(item, rows, text);
        return text.str();
    };
    return scope.view == View::snapshots ? MapReducer<EntitySnapshot>(source, scope).map(row).collect()
                                         : MapReducer<Contribution>(source, scope).map(row).collect();
}

void expect_same_answers(TangledHistory& world, const std::shared_ptr<const History>& source,
                         const std::shared_ptr<const History>& reference, int questions) {
    for (int i = 0; i < questions && !testing::Test::HasFailure(); ++i) {
        const Tabulation asked = world.question(reference->coverage().from);
        SCOPED_TRACE(fmt::format("view {}, filter {}, times {}, {} areas", static_cast<int>(asked.scope.view),
                                 asked.scope.filter.text(), fmt::join(asked.scope.times, ","),
                                 asked.scope.areas.size()));
        auto expected = figures_from(reference, asked);
        auto found = figures_from(source, asked);
        EXPECT_EQ(found.size(), expected.size());
        for (const auto& [key, value] : expected) {
            EXPECT_NEAR(found[key], value, 1e-9 * value) << key;
        }
        if (i % 4 == 0 && !asked.scope.times.empty()) {
            EXPECT_THAT(rows_from(source, asked.scope), testing::ContainerEq(rows_from(reference, asked.scope)));
        }
    }
    const Scope all_edits{.view = View::contributions};
    EXPECT_THAT(rows_from(source, all_edits), testing::ContainerEq(rows_from(reference, all_edits)));
}

class HistoryInStore : public StoreTest, public testing::WithParamInterface<unsigned> {};

TEST_P(HistoryInStore, UpdatesReachTheAnswersOfTheFile) {
    TangledHistory world(GetParam());
    const TempDir dir;
    world.next_diff(60);
    make_store(world.write(dir.path("start.osh.pbf")));
    Args diffs;
    for (int i = 0; i < 4; ++i) {
        diffs.push_back(write_osm(dir.path(fmt::format("{}.osc", i)), world.next_diff(40)));
    }
    ASSERT_TRUE(succeeded(apply_files(diffs)));
    expect_same_answers(world, open_store_history(store()), open_history({world.write(dir.path("all.osh.pbf"))}), 60);
}

INSTANTIATE_TEST_SUITE_P(Seeds, HistoryInStore, testing::Range(1U, 4U));

class ServerHistory : public StoreServerTest {
protected:
    void start(const std::string& file) {
        ASSERT_TRUE(succeeded(import_file(file, {"--history", "--shards", "3", "--store", store()})));
    }

    std::string all() const { return world.write(dir().path("all.osh.pbf")); }

    std::string diff(int edits) {
        return write_osm(dir().path(fmt::format("{}.osc", ++m_diffs)), world.next_diff(edits));
    }

    void expect_as(const std::shared_ptr<const History>& reference, int questions) {
        expect_same_answers(
            world, std::make_shared<ClusterHistory>(ClusterOptions{.urls = {Url(cluster_url())}}, IndexNames(alias())),
            reference, questions);
    }

    TangledHistory world{4};

private:
    int m_diffs = 0;
};

TEST_F(ServerHistory, AnswersAsTheFileAfterImportUpdatesAndAKill) {
    world.next_diff(60);
    ASSERT_NO_FATAL_FAILURE(start(all()));
    expect_as(open_history({all()}), 15);
    ASSERT_TRUE(succeeded(apply_files({diff(5)})));
    ASSERT_TRUE(succeeded(apply_files({diff(30), diff(30)})));
    expect_as(open_history({all()}), 20);

    // The server takes the states, but the run dies before it learns of that, and the next has more to send.
    std::atomic<bool> sent = false;
    std::atomic<bool> killed = false;
    const BulkProxy proxy{[&](const Request& request) {
        Reply reply = pass_on(request);
        if (request.body.contains("validFrom")) {
            sent = true;
            eventually([&] { return killed.load(); });
        }
        return reply;
    }};
    {
        const Process run{{OSMDEX_BINARY, "update", "--store", store(), diff(30), "--url", proxy.url()}};
        EXPECT_TRUE(eventually([&] { return sent.load(); })) << run.err();
    }
    killed = true;
    ASSERT_TRUE(succeeded(apply_files({diff(30), "--url", cluster_url()})));
    expect_as(open_history({all()}), 25);
}

TEST_F(ServerHistory, GrowsFromAPlainExtractAsTheStoreDoes) {
    world.next_diff(150);
    const std::string extract = dir().path("start.osm.pbf");
    run_tool({"osmium", "time-filter", all(), "-o", extract});
    ASSERT_NO_FATAL_FAILURE(start(extract));
    ASSERT_TRUE(succeeded(apply_files({diff(30)})));
    ASSERT_TRUE(succeeded(apply_files({diff(30), diff(30)})));
    expect_as(open_store_history(store()), 30);

    const Args stats{"stats", "users", "--filter", "building=*", "--group-by", "type", "--log-level", "debug"};
    const Args cluster{"--url", cluster_url(), "--index", alias()};
    const Outcome pushed_down = run_osmdex(stats + cluster);
    EXPECT_THAT(pushed_down.err, testing::HasSubstr("the cluster aggregates"));
    EXPECT_EQ(pushed_down.out, run_osmdex(stats + Args{"--store", store()}).out);
    EXPECT_TRUE(failed(run_osmdex(stats + cluster + Args{"--time", "2019/"}), 1, {"before"}));
    EXPECT_EQ(count(), count("node") + count("way") + count("relation"));
}

} // namespace
} // namespace osmdex::test
