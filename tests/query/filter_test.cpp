// The filter language, and that it means the same in export, import, update and query.

#include "query/fixture.hpp"

#include <future>
#include <random>

namespace osmdex::test {
namespace {

class ServerFilter : public QueryFixture {
protected:
    static Names exported(const std::string& file, const std::string& filter, const Args& options = {}) {
        const Args ids = feature_ids(
            run_tool(Args{OSMDEX_BINARY, "export", file, "--format", "geojsonseq", "--filter", filter} + options));
        return {ids.begin(), ids.end()};
    }

    /// "n1 w2" as names.
    static Names named(const std::string& list) {
        const std::map<char, std::string> types{{'n', "node/"}, {'w', "way/"}, {'r', "relation/"}};
        Names names;
        for (const std::string& word : split(list == "-" ? "" : list, ' ')) {
            names.insert(types.at(word[0]) + word.substr(1));
        }
        return names;
    }

    /// Each way to ask takes its own path: a scroll, a single page, and a count.
    void expect_selects(const std::string& filter, const std::string& list) const {
        SCOPED_TRACE(filter.substr(0, 200));
        EXPECT_EQ(exported(dir().path("input.opl"), filter), named(list));
        EXPECT_EQ(hit_set({"--filter", filter}), named(list));
        EXPECT_EQ(hit_set({"--filter", filter, "--limit", "100"}), named(list));
        EXPECT_EQ(answer({"--filter", filter, "--count"}), fmt::format("{}\n", named(list).size()));
    }
};

TEST_F(ServerFilter, AcceptsAndSelectsAsOshdbDoes) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string file = dir().path("snapshot.opl");
    run_tool({"osmium", "time-filter", shared_data("history/cases.osh.opl"), "2020-02-15T00:00:00Z", "-o", file});
    ASSERT_TRUE(succeeded(import_file(file)));
    const std::map<std::string, std::string> without_quirks{
        {R"(amenity="*")", "-"},           {"amenity in ( bench, cafe )", "n4 n5 n6 n7 n8 n9"},
        {"amenity in (nosuchvalue)", "-"}, {"note=*", "-"},
        {"notamenity=bench", "-"},         {"amenity=bench order=x", "reject"},
        {"id:( 1, 2 )", "n1 w1 w2 r1 r2"}, {"area:( 1..2 )", "-"}};
    const Args rows = split(read_file(shared_data("history/oshdb-filters.tsv")));
    ASSERT_GT(rows.size(), 90);
    // OSHDB leaves out nodes that never had a tag, and by a quirk takes way 4, whose area key is `no`, for a polygon.
    const Names entities = named(split(rows[1], '\t').at(2));
    const auto comparable = [&](Names names) {
        std::erase_if(names, [&](const std::string& name) { return !entities.contains(name) || name == "way/4"; });
        return names;
    };
    for (const std::string& row : std::span(rows).subspan(1)) {
        const Args cells = split(row, '\t');
        const std::string& filter = cells[0];
        SCOPED_TRACE(filter);
        const std::string listed = cells[1] == "reject" ? "reject" : cells[2];
        const std::string expected = cells.size() > 4 && !cells[4].empty() ? without_quirks.at(filter) : listed;
        if (expected == "reject" || expected == "error") {
            EXPECT_TRUE(failed(query({"--filter", filter}), 2, {expected == "error" ? "contributions" : "column"}));
            continue;
        }
        const Names selected = hit_set({"--filter", filter});
        EXPECT_EQ(selected, exported(file, filter));
        EXPECT_EQ(comparable(selected), comparable(named(expected)));
    }
}

TEST(FilterLanguage, ErrorsNameTheColumnAndWhatWasExpected) {
    std::string patterns = "a~b";
    for (int i = 0; i < 100; ++i) {
        patterns += " or a~b";
    }
    const std::vector<std::pair<std::string, Args>> cases{
        {"name=Köln", {"column 7", "quotes"}},
        {R"("ä"="ö" AND b=c)", {"column 9", "expected `and`, `or` or the end"}},
        {"a in (b c)", {"column 9", "expected `,` or `)`"}},
        {R"(a="b)", {"column 5", "closing"}},
        {R"(a~"(")", {"column 3", "regular expression"}},
        {"id:99999999999999999999", {"column 4", "out of range"}},
        {std::string(101, '(') + "a=b" + std::string(101, ')'), {"100 deep"}},
        {"a=" + std::string(99'999, 'b'), {"100000 bytes"}},
        {patterns, {"100 regular expressions"}}};
    const TempDir dir;
    const std::string file = dir.write("input.opl", "n1 x1 y1\n");
    for (const auto& [filter, phrases] : cases) {
        EXPECT_TRUE(failed(run_osmdex({"export", file, "--filter", filter}), 2, phrases)) << filter.substr(0, 50);
    }
}

TEST_F(ServerFilter, FindsAwkwardTagsExactly) {
    // With no templates no key has a field, which makes `a=b=c` a reading of two different tags.
    const std::string mapping = dir().write("mapping.json", R"({"dynamic_templates": []})");
    const std::string opl = "n1 Ta=b%3d%c x1 y1\nn2 Ta%3d%b=c x1 y1\nn3 Ta.b=c,a=b%3d%c x1 y1\nn4 Ta%3d%b.c=d x1 y1\n"
                            "n5 Ta*=*,note= x1 y1\nn6 Tk=1,k=2,%20%=blank x1 y1\nn7 Tlong=" +
                            std::string(200, 'a') + " x1 y1\n";
    for (const Args& options : {Args{"--mapping", mapping}, Args{"--replace"}}) {
        ASSERT_TRUE(succeeded(import_opl(opl, options)));
        expect_selects(R"(a="b=c")", "n1 n3");
        expect_selects(R"("a=b"=c)", "n2");
        expect_selects(R"("a=b"=*)", "n2");
        expect_selects("a!=*", "n2 n4 n5 n6 n7");
        expect_selects(R"("a.b"~"^c$")", "n3");
        expect_selects(R"("a=b.c"=d)", "n4");
        expect_selects(R"("a*"="*" and note=* and note="")", "n5");
        expect_selects(R"(k=1 and k=2 and " "=blank)", "n6");
        expect_selects(R"(long~"^(a+)+b$" or absent=* or absent in ( a, b ))", "-");
    }
}

TEST_F(ServerFilter, ACustomMappingChangesNoAnswer) {
    const std::string mapping = dir().write("mapping.json", R"({
        "settings": {"analysis": {"normalizer": {"lower": {"type": "custom", "filter": ["lowercase"]}}}},
        "mappings": {"properties": {"tags": {"properties": {
            "population": {"type": "long"}, "note": {"type": "text"}, "ref": {"type": "keyword", "ignore_above": 2},
            "brand": {"type": "keyword", "normalizer": "lower"}}}}}})");
    ASSERT_TRUE(succeeded(import_opl("n1 Tpopulation=7,note=two%20%words,brand=Aldi x1 y1\n"
                                     "n2 Tpopulation=007,note=two,brand=ALDI x1 y1\n"
                                     "n3 Tpopulation=many,ref=long x1 y1\n",
                                     {"--mapping", mapping})));
    expect_selects("population=7", "n1");
    expect_selects("population=many", "n3");
    expect_selects("population=*", "n1 n2 n3");
    expect_selects("note=two", "n2");
    expect_selects("brand!=Aldi", "n2 n3");
    expect_selects("ref=long", "n3");
}

TEST_F(ServerFilter, TheLargestFiltersStayWithinTheServersLimits) {
    ASSERT_TRUE(succeeded(import_opl("n1 Ta=1 x1 y1\nn2 Ta=2 x2 y1\nw1 Ta=999 Nn1,n2\n")));
    std::string wide = "a=2";
    std::string measures = "a=2";
    std::string deep = "a=2";
    std::string ids = "id:(2";
    for (int i = 3; i < 1000; ++i) {
        wide += fmt::format(" or a={}", i);
        measures += fmt::format(" and not length:(..{0}) or perimeter:(..{0}) and a=2", i);
        ids += fmt::format(",{}", i);
    }
    for (int i = 0; i < 50; ++i) {
        deep = fmt::format("b=* or (not length:(1..) and ({}))", deep);
    }
    expect_selects(wide, "n2 w1");
    expect_selects(measures, "n2");
    expect_selects(deep, "n2");
    expect_selects(ids + ")", "n2");
}

TEST_F(ServerFilter, UpdatesMoveObjectsInAndOutOfAnImportsFilter) {
    // The square is about 111 m a side.
    start_from("n1 v1 x0 y0\nn2 v1 x0.001 y0\nn3 v1 x0.001 y0.001\nn4 v1 x0 y0.001\nn5 v1 x1 y1 Tamenity=cafe\n"
               "n6 v1 x1 y1 Tamenity=bar\nw1 v1 Tbuilding=yes Nn1,n2,n3,n4,n1\n",
               {"--filter", "amenity=cafe or area:(20000..)"});
    const auto after = [&](const std::string& diff) {
        feed().publish(diff);
        EXPECT_TRUE(succeeded(update()));
        refresh();
        return hit_set({});
    };
    EXPECT_EQ(hit_set({}), named("n5"));
    EXPECT_EQ(after("n5 v2 x1 y1 Tamenity=bar\nn6 v2 x1 y1 Tamenity=cafe"), named("n6"));
    EXPECT_EQ(after("n3 v2 x0.003 y0.003"), named("n6 w1"));
    EXPECT_EQ(after("n3 v3 x0.001 y0.001"), named("n6"));
}

/// Makes filters from the tags of a file.
class RandomFilters {
public:
    RandomFilters(const std::string& file, const Json& mapped) {
        const std::string listing = run_tool({"osmium", "tags-count", file, "--sort", "name-asc", "*=*"});
        std::map<std::string, long> uses;
        for (const std::string& line : split(listing)) {
            // The count, and then key and value in quotes. Those that hold quotes or escapes are passed over.
            const Args cells = split(line, '\t');
            if (cells.size() == 3 && std::ranges::count(line, '"') == 4 && !line.contains('\\')) {
                m_values[cells[1]].push_back(cells[2]);
                uses[cells[1]] += std::stol(cells[0]);
            }
        }
        for (const auto& [key, count] : uses) {
            const bool dotted = key.contains('.');
            (dotted ? m_dotted : (mapped.contains(key.substr(1, key.size() - 2)) ? m_mapped : m_unmapped))
                .push_back(key);
            if (count >= 20 && count <= 400) {
                m_middling.push_back(key);
            }
        }
        EXPECT_FALSE(m_mapped.empty() || m_unmapped.empty());
        m_dotted.emplace_back(R"("no.such.key")");
        m_values[m_dotted.back()] = {"x"};
    }

    /// Most select among some hundreds of objects, as each hit costs time.
    std::string next() {
        const std::string rest = expression(3);
        return below(50) == 0 ? rest
                              : fmt::format("({}=* or {}=* or {}=*) and ({})", pick(m_middling), pick(m_unmapped),
                                            pick(m_dotted), rest);
    }

private:
    std::size_t below(std::size_t bound) { return m_random() % bound; }
    std::string pick(const Args& choices) { return choices[below(choices.size())]; }

    std::string expression(int depth) {
        const std::string lead = below(3) == 0 ? "not " : "";
        if (depth == 0 || below(3) == 0) {
            return lead + (below(2) == 0 ? tag_test() : other_test());
        }
        const Args parts{expression(depth - 1), pick({"and", "or"}), expression(depth - 1)};
        return fmt::format("{}({})", lead, fmt::join(parts, " "));
    }

    std::string tag_test() {
        const std::string key = pick(*std::array{&m_mapped, &m_mapped, &m_unmapped, &m_dotted}.at(below(4)));
        const Args& values = m_values[key];
        return key + pick({"=*", "!=*", "=" + pick(values), "!=" + pick(values), R"(~"^[a-m]|\d$")", R"(!~"(?i)E")",
                           fmt::format(" in ({})", fmt::join(Args{pick(values), pick(values), "absent"}, ", "))});
    }

    std::string other_test() {
        const std::string size = pick({"(..0)", "(..30)", "(30..300)", "(200..)", "(0..1e4)"});
        return pick(
            {"type:" + pick({"node", "way", "relation"}), "geometry:" + pick({"point", "line", "polygon", "other"}),
             "area:" + size, "length:" + size, "perimeter:" + size, fmt::format("id:(..{})", below(1'000'000'000)),
             "geometry." +
                 pick({"vertices:(..5)", "outers:1", "inners:(1..)", "roundness:(0.6..)", "squareness:(0.9..)"})});
    }

    std::mt19937 m_random{5};
    std::map<std::string, Args> m_values;
    Args m_mapped;
    Args m_unmapped;
    Args m_dotted;
    Args m_middling;
};

class ServerRandomFilters : public ServerFilter, public testing::WithParamInterface<std::pair<const char*, int>> {};

TEST_P(ServerRandomFilters, QueryReturnsWhatExportDoes) {
    SKIP_WITHOUT_SHARED_DATA();
    // It is read hundreds of times, which is quicker unpacked.
    const std::string file = dir().path("extract.osm.pbf");
    run_tool({"osmium", "cat", shared_data(fmt::format("extracts/{}.osm.pbf", GetParam().first)), "-o", file, "-f",
              "pbf,pbf_compression=none,add_metadata=false"});
    const std::string mapping = dir().write("mapping.json", R"({"settings": {"mapping.total_fields.limit": 100}})");
    ASSERT_TRUE(succeeded(import_file(file, {"--skip-untagged", "--mapping", mapping})));
    const Json index = call_cluster("GET", "/" + alias("way") + "/_mapping").front();
    RandomFilters filters(file, index.at("/mappings/properties/tags/properties"_json_pointer));
    int with_hits = 0;
    for (int i = 0; i < GetParam().second; ++i) {
        const std::string filter = filters.next();
        auto expected = std::async(std::launch::async, [&] { return exported(file, filter, {"--skip-untagged"}); });
        const Names selected = hit_set({"--filter", filter});
        if (i % 10 == 0) {
            EXPECT_EQ(answer({"--filter", filter, "--count"}), fmt::format("{}\n", selected.size())) << filter;
        }
        ASSERT_EQ(selected, expected.get()) << filter;
        with_hits += selected.empty() ? 0 : 1;
    }
    EXPECT_GT(with_hits, GetParam().second / 2);
}

INSTANTIATE_TEST_SUITE_P(Extracts, ServerRandomFilters,
                         testing::Values(std::pair{"helsinki", 350}, std::pair{"malta", 150}),
                         [](const auto& each) { return each.param.first; });

} // namespace
} // namespace osmdex::test
