// A cluster, a store and a file give the same hits.

#include "query/fixture.hpp"

#include <fmt/format.h>

#include <random>
#include <ranges>

namespace osmdex::test {
namespace {

/// A value as it is written, with what it means.
struct Spelling {
    std::string text;
    std::optional<double> number;
    Args items;
};

const std::vector<Spelling> spellings{{"7", 7, {"7"}},
                                      {"50", 50, {"50"}},
                                      {"697", 697, {"697"}},
                                      {"2599 m", 2599, {"2599 m"}},
                                      {"-4", -4, {"-4"}},
                                      {"2,5", 2.5, {"2,5"}},
                                      {"100 ft", 30.48, {"100 ft"}},
                                      {"7;50", {}, {"7", "50"}},
                                      {"pizza", {}, {"pizza"}},
                                      {"thai; pizza", {}, {"thai", "pizza"}},
                                      {"pizzas;", {}, {"pizzas"}},
                                      {"Pizza", {}, {"Pizza"}}};

/// `ele` has a field of numbers, `cuisine` one of items, `level` both, and `odd` neither.
const Args value_keys{"ele", "cuisine", "level", "odd"};

using SpelledTags = std::map<std::string, const Spelling*>;

/// A filter, with a test of its own that goes by what the values mean.
struct RandomFilter {
    std::string text;
    std::function<bool(const SpelledTags&)> holds;
};

class ServerEverywhere : public QueryFixture {
protected:
    int pick(size_t limit) { return static_cast<int>(m_random() % limit); }
    double degrees() { return 10 + pick(100'000) / 1e6; }

    void make_map() {
        std::string nodes;
        std::string ways;
        for (int id = 1; id <= 400; ++id) {
            const bool is_way = id % 3 == 0;
            SpelledTags& tags = m_objects[fmt::format("{}/{}", is_way ? "way" : "node", id)];
            std::string text = "kind=any";
            for (const std::string& key : value_keys) {
                if (pick(3) > 0) {
                    tags[key] = &spellings[pick(spellings.size())];
                    text += "," + key + "=" + opl_escaped(tags[key]->text);
                }
            }
            const double x = degrees();
            const double y = degrees();
            nodes += fmt::format("n{} x{} y{} T{}\n", id, x, y, is_way ? "" : text);
            if (is_way) {
                nodes += fmt::format("n{} x{} y{}\nn{} x{} y{}\n", 1000 + id, x + 0.01, y, 2000 + id, x,
                                     y + 0.002 + pick(100) / 1e4);
                ways += fmt::format("w{0} T{1},area={4} Nn{0},n{2},n{3},n{0}\n", id, text, 1000 + id, 2000 + id,
                                    id % 2 == 0 ? "yes" : "no");
            }
        }
        m_file = dir().write("map.opl", nodes + ways);
        ASSERT_TRUE(succeeded(import_file(m_file, {"--store", store()})));
    }

    RandomFilter random_filter(int depth = 0) {
        if (depth < 2 && pick(2) == 0) {
            const RandomFilter one = random_filter(depth + 1);
            const RandomFilter other = random_filter(depth + 1);
            const bool both = pick(2) == 0;
            return {fmt::format("({} {} not {})", one.text, both ? "and" : "or", other.text),
                    [=](const SpelledTags& tags) {
                        return both ? one.holds(tags) && !other.holds(tags) : one.holds(tags) || !other.holds(tags);
                    }};
        }
        const std::string& key = value_keys[pick(value_keys.size())];
        if (pick(3) == 0) {
            const std::string item = Args{"pizza", "thai", "7", "50"}[pick(4)];
            return {key + " has " + item, [=](const SpelledTags& tags) {
                        return tags.contains(key) && std::ranges::contains(tags.at(key)->items, item);
                    }};
        }
        const double bound = std::array{-4.0, 2.5, 7.0, 30.48, 600.0}[pick(5)];
        const int relation = pick(4);
        return {fmt::format("{}{}{}", key, Args{"<", "<=", ">=", ">"}[relation], bound), [=](const SpelledTags& tags) {
                    const auto number = tags.contains(key) ? tags.at(key)->number : std::nullopt;
                    return number &&
                           (*number == bound ? relation == 1 || relation == 2 : (*number < bound) == (relation < 2));
                }};
    }

    /// Its coordinates have a seventh digit, so that no object lies on its border.
    Args random_place() {
        const auto point = [&] { return fmt::format("{:.6f}5,{:.6f}5", degrees(), degrees()); };
        const std::string corner = point();
        const std::string triangle =
            fmt::format(R"({{"type":"Polygon","coordinates":[[[{0}],[{1}],[{2}],[{0}]]]}})", corner, point(), point());
        const std::string line =
            fmt::format(R"({{"type":"LineString","coordinates":[[{}],[{}],[{}]]}})", point(), point(), point());
        return std::vector<Args>{{"--bbox", corner + ",10.2,10.2"},
                                 {"--intersects", triangle},
                                 {"--within", triangle},
                                 {"--contains", corner},
                                 {"--near", corner},
                                 {"--near", line, "--radius", "700m"},
                                 {"--near", triangle}}[pick(7)];
    }

    /// As CSV, after checking that the store and the file give the same.
    std::string same_everywhere(const Args& options) const {
        const std::string from_cluster = answer(options);
        for (const Args& from : {Args{"--store", store()}, Args{m_file}}) {
            EXPECT_EQ(run_tool(Args{OSMDEX_BINARY, "query"} + from + options), from_cluster)
                << fmt::format("{} {}", from[0], fmt::join(options, " "));
        }
        return from_cluster;
    }

    /// The hits in the order that the manual gives for `--sort`.
    std::string expected_rows(const RandomFilter& filter, const std::string& key, bool is_descending,
                              size_t limit) const {
        std::vector<std::tuple<int, double, std::string, std::string, int>> hits;
        for (const auto& [name, tags] : m_objects) {
            if (filter.holds(tags)) {
                const Spelling* value = tags.contains(key) ? tags.at(key) : nullptr;
                const int group = value == nullptr ? 2 : (value->number ? 0 : 1);
                hits.emplace_back(group, group == 0 ? *value->number : 0, group == 1 ? value->text : "",
                                  split(name, '/')[0], std::stoi(split(name, '/')[1]));
            }
        }
        std::ranges::sort(hits);
        std::ranges::stable_sort(hits, [&](const auto& one, const auto& other) {
            const auto value = [](const auto& hit) { return std::tie(std::get<1>(hit), std::get<2>(hit)); };
            return std::get<0>(one) != std::get<0>(other) ? std::get<0>(one) < std::get<0>(other)
                                                          : is_descending && value(one) > value(other);
        });
        std::string rows = "@type,@id\n";
        for (const auto& hit : hits | std::views::take(limit)) {
            rows += fmt::format("{},{}\n", std::get<3>(hit), std::get<4>(hit));
        }
        return rows;
    }

private:
    std::mt19937 m_random{14};
    std::map<std::string, SpelledTags> m_objects;
    std::string m_file;
};

TEST_F(ServerEverywhere, FiveHundredRandomQueriesAgree) {
    make_map();
    int with_hits = 0;
    for (int round = 0; round < 500 && !HasFailure(); ++round) {
        const RandomFilter filter = random_filter();
        const std::string& key = value_keys[pick(value_keys.size())];
        const bool is_descending = pick(2) == 0;
        const size_t limit = std::array{1, 7, 1000}[pick(3)];
        const Args sort{"--sort", key + (is_descending ? ":desc" : "")};
        const Args rows{"--limit", std::to_string(limit), "--columns", "@type,@id", "--format", "csv"};
        if (round % 4 == 0) {
            EXPECT_EQ(same_everywhere(Args{"--filter", "kind=any and " + filter.text} + sort + rows),
                      expected_rows(filter, key, is_descending, limit))
                << filter.text;
            continue;
        }
        const Args place = random_place();
        const Args output =
            round % 10 == 1 ? Args{"--count"} : (place[0] == "--near" && pick(2) == 0 ? rows : sort + rows);
        with_hits += split(same_everywhere(Args{"--filter", filter.text} + place + output)).size() > 1 ? 1 : 0;
    }
    EXPECT_GT(with_hits, 200);
    EXPECT_THAT(same_everywhere({"--group-by", "type", "--format", "csv"}), "type,count\nnode,666\nway,133\n");
    same_everywhere({"--within", "way/6", "--sort", "@area:desc", "--format", "geojson"});
    EXPECT_FALSE(found(term_query("tags.cuisine.items", "thai")).empty());
    EXPECT_FALSE(found({{"range", {{"numbers.ele", {{"gt", 2000}}}}}}).empty());
}

TEST_F(ServerEverywhere, TheDistanceToALineIsToItsNearestPoint) {
    // A hundredth of a degree is 1112.3 m of latitude at 50 degrees north,
    // and 1113.2 m of longitude at the equator.
    const std::string map = dir().write("map.opl", "n1 x8.5 y50.01\nn2 x8.5 y50.02\nn3 x-179.995 y0\n");
    const auto distances = [&](const std::string& line) {
        return split(
            run_tool({OSMDEX_BINARY, "query", map, "--near", R"({"type":"LineString","coordinates":)" + line + "}",
                      "--radius", "2km", "--columns", "@distance", "--format", "csv"}));
    };
    ASSERT_EQ(distances("[[8,50],[9,50]]").size(), 2);
    EXPECT_NEAR(std::stod(distances("[[8,50],[9,50]]")[1]), 1112.3, 0.1);
    EXPECT_NEAR(std::stod(distances("[[179.995,-1],[179.995,1]]").at(1)), 1113.2, 0.1);
}

TEST_F(ServerEverywhere, NamesInRealDataMatchAsOnTheServer) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string monaco = shared_data("extracts/monaco.osm.pbf");
    ASSERT_TRUE(succeeded(import_file(monaco, {"--store", store(), "--filter", "name=*"})));
    const Json country = search(term_query("tags.place", "country")).begin()->second.at("tags");
    std::set<std::string> names{"musee", "L'Hôtel", "st", "d'ostende", "MONTE carlo", "8"};
    for (const auto& [key, name] : country.items()) {
        if (key.starts_with("name")) {
            names.insert(name);
        }
    }
    EXPECT_GT(names.size(), 20);
    for (const std::string& name : names) {
        const Args options{"--name", name,        "--sort",    "@id",      "--limit",
                           "0",      "--columns", "@type,@id", "--format", "csv"};
        EXPECT_EQ(run_tool(Args{OSMDEX_BINARY, "query", "--store", store()} + options), answer(options)) << name;
    }
}

TEST_F(ServerEverywhere, StatsAnswersForThePresentFromAnIndexWithoutHistory) {
    start_from(
        "n1 v1 x1 y1 Ta=1\nn2 v1 x2 y1\nn3 v1 x2 y2\nw1 v1 Tbuilding=yes Nn1,n2,n3,n1\nw2 v1 Thighway=path Nn1,n3");
    feed().publish("n3 v2 x3 y3");
    ASSERT_TRUE(succeeded(update()));
    const Args cluster{"--url", cluster_url(), "--index", alias()};
    for (const Args& question : {Args{"count", "--group-by", "type"},
                                 {"length", "--bbox", "0,0,2,2"},
                                 {"count", "--filter", "geometry:polygon"},
                                 {"count", "--area", "way/1"},
                                 {"rows", "--columns", "@osmId,@wkt"}}) {
        const Args stats = Args{OSMDEX_BINARY, "stats", "--format", "csv"} + question;
        EXPECT_EQ(run_tool(stats + cluster), run_tool(stats + Args{"--store", store()}));
    }
    EXPECT_TRUE(failed(run_osmdex(Args{"stats", "count", "--time", day(0)} + cluster), 1, {"history"}));
    EXPECT_TRUE(failed(run_osmdex(Args{"stats", "users"} + cluster), 1, {"one moment"}));
}

} // namespace
} // namespace osmdex::test
