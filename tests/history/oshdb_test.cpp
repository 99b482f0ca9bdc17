// The figures that OSHDB's own tests assert, and the answers that its code gives on real histories.

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"
#include "support/process.hpp"

#include <gmock/gmock.h>

#include <regex>

namespace osmdex::test {
namespace {

using TsvRow = std::map<std::string, std::string>;
using SnapshotQuery = MapReducer<EntitySnapshot>;
using EditQuery = MapReducer<Contribution>;
using Figures = std::vector<double>;

std::vector<TsvRow> history_table(const std::string& name) {
    const Args lines = split(read_file(shared_data("history/" + name)));
    const Args heading = split(lines.at(0), '\t');
    std::vector<TsvRow> rows(lines.size() - 1);
    for (size_t i = 0; i < rows.size(); ++i) {
        for (size_t column = 0; const std::string& cell : split(lines[i + 1], '\t')) {
            rows[i][heading.at(column++)] = cell;
        }
    }
    return rows;
}

Region region_in_table(const std::string& text) {
    if (!text.starts_with("POLYGON")) {
        return Region::from_box(text);
    }
    const auto ring = std::regex_replace(text.substr(9, text.size() - 11), std::regex("([^ ,]+) ([^,]+)"), "[$1,$2]");
    return Region::from_geojson(Json::parse(R"({"type":"Polygon","coordinates":[[)" + ring + "]]}"), "area");
}

template <typename... Numbers>
Figures figures(Numbers... numbers) {
    return {static_cast<double>(numbers)...};
}

constexpr auto id_of_item = [](const auto& item) { return item.entity().id; };
constexpr auto parity_of_item = [](const auto& item) { return item.entity().id % 2; };

/// Each operation is recognised by how the table begins to describe it.
Figures published_figures(const SnapshotQuery& query, std::string_view operation) {
    const auto uid = [](const EntitySnapshot& item) { return item.entity().uid; };
    const auto zoned = query.aggregate_by_geometry<int>({{1, Region::from_box("8,49,8.66128,50")},
                                                         {2, Region::from_box("8.66128,49,9,50")},
                                                         {3, Region::from_box("8,49,9,50")},
                                                         {4, Region::from_box("-1,-1,1,1")}});
    const auto weighted = [](int factor) {
        return [factor](const EntitySnapshot& item) {
            return std::pair(parity_of_item(item), factor * parity_of_item(item));
        };
    };
    if (operation == "count") {
        return figures(query.count());
    }
    if (operation.starts_with("count (same")) {
        const auto ring = "POLYGON((8.651133 49.387611,8.6561 49.387611,8.6561 49.390513,8.651133 49.390513))";
        EXPECT_EQ(query.area_of_interest(region_in_table(ring)).count(), query.count());
        return figures(query.count());
    }
    if (operation.starts_with("count; uid")) {
        return figures(query.count(), *query.uniq(uid).begin());
    }
    if (operation.starts_with("by timestamp, count")) {
        const auto counts = query.aggregate_by_timestamp().count();
        return figures(counts.size(), counts.begin()->second, counts.rbegin()->second);
    }
    if (operation.starts_with("by timestamp, average")) {
        const auto means = query.aggregate_by_timestamp().average(parity_of_item);
        return figures(means.begin()->second, means.rbegin()->second);
    }
    if (operation.starts_with("by id parity, count")) {
        const auto counts = query.aggregate_by(parity_of_item).count();
        return figures(counts.at(0), counts.at(1));
    }
    if (operation.starts_with("by id parity, weighted")) {
        const auto means = query.aggregate_by(parity_of_item).weighted_average(weighted(2));
        return figures(means.at(0), means.at(1));
    }
    if (operation.starts_with("by OSM type")) {
        const auto counts = query.aggregate_by([](const auto& item) { return Id{int(item.entity().type)}; }).count();
        return figures(counts.size(), counts.at(1), counts.at(2));
    }
    if (operation.starts_with("group by entity")) {
        return figures(query.group_by_entity().sum([](const std::vector<EntitySnapshot>& items) {
            int moves = 0;
            for (size_t i = 1; i < items.size(); ++i) {
                moves += items[i].geometry().points != items[i - 1].geometry().points ? 1 : 0;
            }
            return moves;
        }));
    }
    if (operation.starts_with("by geometry")) {
        const auto counts = zoned.count();
        return figures(counts.size(), std::ranges::count_if(counts, [](const auto& zone) { return zone.second > 0; }));
    }
    if (operation.starts_with("same zones")) {
        const auto lengths = zoned.sum(&EntitySnapshot::length);
        EXPECT_GT(std::min(lengths.at(1), lengths.at(2)), 100);
        return {lengths.at(1) + lengths.at(2) - lengths.at(3)};
    }
    const std::map<std::string_view, Figures> rest{
        {"average of id%2", {query.average(parity_of_item)}},
        {"weighted average, value id%2, weight id%2", {query.weighted_average(weighted(1))}},
        {"distinct ids", figures(query.count_uniq(id_of_item))},
        {"distinct uid of the version", figures(query.uniq(uid).size())}};
    return rest.at(operation);
}

Figures published_figures(const EditQuery& query, std::string_view operation) {
    const auto only = [&](ContributionType type) {
        return query.filter([type](const Contribution& edit) { return edit.is(type); });
    };
    const EditQuery creations = only(ContributionType::creation);
    const EditQuery reshapings = only(ContributionType::geometry_change);
    if (operation.starts_with("by timestamp, count")) {
        const auto counts = query.aggregate_by_timestamp().count();
        const auto most = std::ranges::max_element(counts, {}, [](const auto& bucket) { return bucket.second; });
        return operation.ends_with("2015-01-01")
                   ? figures(counts.at(*parse_time("2015")))
                   : figures(counts.size(), counts.begin()->second, counts.rbegin()->second, most->second);
    }
    if (operation.starts_with("by timestamp: buckets holding")) {
        return figures(std::ranges::count_if(creations.aggregate_by_timestamp().count(),
                                             [](const auto& bucket) { return bucket.second > 0; }));
    }
    if (operation.starts_with("by id parity")) {
        const auto counts = query.aggregate_by(parity_of_item).count();
        return figures(counts.at(0), counts.at(1));
    }
    if (operation.starts_with("distinct ids: all")) {
        const auto counts = query.aggregate_by(parity_of_item).count_uniq(id_of_item);
        return figures(query.count_uniq(id_of_item), counts.at(0), counts.at(1));
    }
    if (operation.starts_with("by id with zero-fill")) {
        const auto counts = query.aggregate_by(id_of_item, {-1}).count();
        return figures(counts.at(-1), counts.at(617308093));
    }
    const auto tags = [](const Contribution& edit) {
        Args pairs;
        for (const Tag& tag : edit.entity().tags) {
            pairs.push_back(fmt::format("{}={}", tag.key, tag.value));
        }
        return pairs;
    };
    const std::map<std::string_view, std::function<Figures()>> rest{
        {"count", [&] { return figures(query.count()); }},
        {"count; creations", [&] { return figures(query.count(), creations.count()); }},
        {"count of tag changes", [&] { return figures(only(ContributionType::tag_change).count()); }},
        {"count of geometry changes", [&] { return figures(reshapings.count()); }},
        {"count of creations; of deletions",
         [&] { return figures(creations.count(), only(ContributionType::deletion).count()); }},
        {"creations only: average of id%2", [&] { return figures(creations.average(parity_of_item)); }},
        {"distinct ids", [&] { return figures(query.count_uniq(id_of_item)); }},
        {"distinct contributor ids", [&] { return figures(query.count_uniq(&Contribution::contributor)); }},
        {"distinct contributor ids among geometry changes",
         [&] { return figures(reshapings.count_uniq(&Contribution::contributor)); }},
        {"flatMap to tags after: distinct key-value pairs",
         [&] { return figures(query.flat_map(tags).count_uniq()); }}};
    return rest.at(operation)();
}

TEST(Oshdb, ThePublishedFiguresHold) {
    SKIP_WITHOUT_SHARED_DATA();
    const auto history = open_history({shared_data("history/heidelberg-test.osh.pbf")});
    const auto rows = history_table("published.tsv");
    EXPECT_EQ(rows.size(), 39);
    for (const TsvRow& row : rows) {
        SCOPED_TRACE(row.at("source_test") + ": " + row.at("operation"));
        const auto answer = [&](auto query) {
            for (const std::string& word : split(row.at("bbox"), ' ')) {
                query = word == "and" || word == "also" ? query : query.area_of_interest(Region::from_box(word));
            }
            return published_figures(query.filter(row.at("filter")).timestamps(row.at("time")), row.at("operation"));
        };
        Figures expected;
        for (const std::string& number : split(row.at("expected"), ';')) {
            expected.push_back(std::stod(number));
        }
        EXPECT_THAT(row.at("view") == "snapshot" ? answer(snapshots(history)) : answer(contributions(history)),
                    testing::Pointwise(testing::NanSensitiveDoubleNear(1e-4), expected));
    }
}

/// Where our totals are not OSHDB's: queries, year, and ours less theirs by column. A measure's is relative.
struct KnownDifference {
    std::string queries;
    int year;
    std::map<std::string, double> by;
};

const std::vector<KnownDifference> known_differences{
    // OSHDB bridges missing nodes, so it sees no change where w38155351 and w6183273 gain or lose a gap.
    {"hd-c02", 2010, {{"geometry_changes", 2}, {"no_type", -2}}},
    {"ad-c02 ad-c04 ad-c10", 2008, {{"geometry_changes", 1}, {"no_type", -1}}},
    {"ad-s10", 2008, {{"length_m", -0.0053}}},
    // w173168829 and w24714743 move their crossing of the border by less than 1e-7 degrees.
    {"ad-c10", 2016, {{"geometry_changes", -1}}},
    {"ad-c12", 2014, {{"geometry_changes", -1}, {"no_type", 1}}},
    // OSHDB skips a state that it cannot clip: w177685233 and w19071916 cross themselves.
    {"ad-c11", 2013, {{"count", 1}, {"geometry_changes", 1}}},
    {"fo-c11", 2009, {{"count", 1}, {"no_type", 1}, {"distinct_changesets", 1}}},
    // OSHDB counts what has no shape: r953025 before its first located member, and r3657695 without members.
    {"ad-c08", 2010, {{"count", -42}, {"geometry_changes", -1}, {"no_type", -41}, {"distinct_changesets", -42}}},
    {"ad-c08", 2015, {{"deletions", 1}, {"geometry_changes", -1}}},
    // r3870917 has no closed ring. Its ways are reordered, and in 2015 one is split, which leaves its edges alone.
    {"ad-c08", 2014, {{"geometry_changes", -1}, {"no_type", 1}}},
    {"ad-c08", 2015, {{"geometry_changes", -1}, {"no_type", 1}}},
    {"ad-c08", 2016, {{"geometry_changes", -4}, {"no_type", 4}}},
    // OSHDB also creates w32482245 before any of its nodes is located, and then reshapes it.
    {"fo-c02 fo-c04 fo-c10 fo-c12", 2009, {{"count", -1}, {"geometry_changes", -1}}},
    // The edges of w46507727, the territorial sea, are so long that OSHDB's formula is far from the geodesic.
    {"fo-s02 fo-s07", 2010, {{"area_m2", -0.00472}}},
    {"fo-s02 fo-s07", 2011, {{"area_m2", -0.000171}}},
    {"fo-s02 fo-s07", 2012, {{"area_m2", -0.000171}}},
    {"fo-s02 fo-s07", 2013, {{"area_m2", -0.000181}}},
    {"fo-s02 fo-s07", 2014, {{"area_m2", -0.000181}}},
    {"fo-s02 fo-s07", 2015, {{"area_m2", -0.000181}}},
    {"fo-s02 fo-s07", 2016, {{"area_m2", -0.000181}}},
    {"fo-s02 fo-s07", 2017, {{"area_m2", -0.000181}}},
};

double known_difference(const std::string& query, Time time, const std::string& column) {
    double sum = 0;
    for (const KnownDifference& known : known_differences) {
        if (known.queries.contains(query) && known.year == std::stoi(format_time(time)) && known.by.contains(column)) {
            sum += known.by.at(column);
        }
    }
    return sum;
}

template <typename Query>
Query query_in_table(Query query, const TsvRow& row) {
    query = row.at("area") == "-" ? query : query.area_of_interest(region_in_table(row.at("area")));
    return query.filter(row.at("filter") == "-" ? "" : row.at("filter")).timestamps(row.at("time"));
}

struct ColumnSums {
    std::array<double, 6> sums{};
    std::set<uint32_t> users;
    std::set<uint32_t> changesets;

    void add(const EntitySnapshot& snapshot) {
        sums = {sums[0] + 1, sums[1] + snapshot.length(), sums[2] + snapshot.area()};
    }
    void add(const Contribution& edit) {
        ++sums[0];
        for (size_t type = 0; type < 4; ++type) {
            sums[1 + type] += edit.types[type] ? 1 : 0;
        }
        sums[5] += edit.types.none() ? 1 : 0;
        users.insert(edit.contributor);
        changesets.insert(edit.changeset);
    }
    void merge(ColumnSums& other) {
        std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
        users.merge(other.users);
        changesets.merge(other.changesets);
    }
};

/// OSHDB's rule for which tags make a closed way an area.
bool is_area_to_oshdb(const Tag& tag) {
    static const std::regex areas{
        "(building|building:part|landuse|amenity|leisure|area:highway|boundary|place|shop|tourism|historic|public_"
        "transport|"
        "office|military|ruins|craft|golf|indoor)=.*|natural=(?!(coastline|cliff|ridge|arete|tree_row)$).*|"
        "man_made=(?!(cutline|embankment|pipeline)$).*|aeroway=(?!taxiway$).*|highway=(services|rest_area|escape|"
        "elevator)|"
        "waterway=(riverbank|dock|boatyard|dam)|barrier=(city_wall|ditch|hedge|retaining_wall|wall|spikes)|"
        "railway=(station|turntable|roundhouse|platform)|power=(plant|substation|generator|transformer)"};
    static std::map<std::string, bool> known;
    const auto [entry, is_new] = known.try_emplace(fmt::format("{}={}", tag.key, tag.value));
    if (is_new) {
        entry->second = tag.value != "no" && std::regex_match(entry->first, areas);
    }
    return entry->second;
}

/// A copy of a history in which each way says with `area` what OSHDB takes it for, as osmdex has a newer rule. The tags
/// that are added follow from the others, so they add or hide no change of tags.
std::string with_areas_of_oshdb(const std::string& file, const TempDir& folder) {
    std::string ways;
    for (std::string line : split(run_tool({"osmium", "cat", file, "-t", "way", "-f", "opl"}))) {
        const size_t start = line.find(" T") + 2;
        const Args tags = split(line.substr(start, line.find(' ', start) - start), ',');
        const auto makes_area = [](std::string_view tag) {
            return is_area_to_oshdb({tag.substr(0, tag.find('=')), tag.substr(tag.find('=') + 1)});
        };
        if (!tags.empty() &&
            std::ranges::none_of(tags, [](const std::string& tag) { return tag.starts_with("area="); })) {
            line.insert(start,
                        std::ranges::any_of(tags, makes_area) ? "area=yes,implied=yes," : "area=no,implied=yes,");
        }
        ways += line + "\n";
    }
    run_tool({"osmium", "cat", file, "-t", "node", "-t", "relation", "-o", folder.path("rest.osh.pbf")});
    run_tool({"osmium", "merge", folder.path("rest.osh.pbf"), folder.write("ways.osh.opl", ways), "-o",
              folder.path("all.osh.pbf")});
    return folder.path("all.osh.pbf");
}

class OshdbTotals : public testing::TestWithParam<std::string> {};

TEST_P(OshdbTotals, MatchButForTheKnownDifferences) {
    SKIP_WITHOUT_SHARED_DATA();
    const TempDir folder;
    const auto history = open_history({with_areas_of_oshdb(shared_data("history/" + GetParam()), folder)});
    const auto sum_up = [](const auto& query) {
        return query.aggregate_by_timestamp().fold([] { return ColumnSums(); },
                                                   [](ColumnSums& all, const auto& item) { all.add(item); },
                                                   [](ColumnSums& all, ColumnSums& more) { all.merge(more); });
    };
    const std::array answers{history_table("oshdb-snapshots.tsv"), history_table("oshdb-contributions.tsv")};
    const std::array columns{Args{"count", "length_m", "area_m2"},
                             Args{"count", "creations", "deletions", "tag_changes", "geometry_changes", "no_type",
                                  "distinct_users", "distinct_changesets"}};
    int queries = 0;
    for (const TsvRow& query : history_table("queries.tsv")) {
        if (query.at("file") != GetParam() || query.at("view").ends_with("rows")) {
            continue;
        }
        ++queries;
        const std::string& name = query.at("query");
        const size_t view = query.at("view") == "snapshot" ? 0 : 1;
        auto totals = view == 0 ? sum_up(query_in_table(snapshots(history), query))
                                : sum_up(query_in_table(contributions(history), query));
        for (const TsvRow& row : answers[view]) {
            if (row.at("query") != name) {
                continue;
            }
            const Time time = *parse_time(row.at(view == 0 ? "timestamp" : "interval_start"));
            const ColumnSums total = totals.at(time);
            totals.erase(time);
            Figures found(total.sums.begin(), total.sums.end());
            found.append_range(figures(total.users.size(), total.changesets.size()));
            for (size_t i = 0; const std::string& column : columns[view]) {
                const double theirs = std::stod(row.at(column));
                const double known = known_difference(name, time, column);
                // Clipping makes long edges, which OSHDB takes as straight in degrees, not as geodesics.
                const double for_areas = query.at("area") == "-" ? 1e-5 : 1e-4;
                const double tolerance = column == "length_m" ? 0.0012 : (column == "area_m2" ? for_areas : 0);
                EXPECT_NEAR(found[i++], theirs + known * (tolerance > 0 ? theirs : 1), tolerance * theirs + 1e-3)
                    << name << " " << format_time(time) << " " << column;
            }
        }
        EXPECT_EQ(totals.size(), 0) << name;
    }
    EXPECT_GE(queries, 24);
}

INSTANTIATE_TEST_SUITE_P(Files, OshdbTotals,
                         testing::Values("heidelberg-test.osh.pbf", "andorra.osh.pbf", "faroe-islands.osh.pbf"));

std::string short_name(const Object& object) {
    return fmt::format("{}{}", name_of(object.type)[0], object.id);
}

TsvRow row_as_oshdb(const EntitySnapshot& item) {
    return {{"entity", short_name(item.entity())},
            {"timestamp", format_time(item.timestamp)},
            {"version", std::to_string(item.entity().version)},
            {"last_modified", format_time(item.last_modified())},
            {"length_m", fmt::to_string(item.length())},
            {"area_m2", fmt::to_string(item.area())}};
}

TsvRow row_as_oshdb(const Contribution& edit) {
    std::string types;
    for (size_t type = 0; type < 4; ++type) {
        types.append(edit.types[type] ? 1 : 0, "CDTG"[type]);
    }
    TsvRow row{{"entity", short_name(edit.entity())},
               {"timestamp", format_time(edit.timestamp)},
               {"types", types.empty() ? "-" : types},
               {"version_before", edit.before ? std::to_string(edit.before->entity().version) : "-"},
               {"version_after", std::to_string(edit.entity().version)},
               {"changeset", std::to_string(edit.changeset)},
               {"uid", std::to_string(edit.contributor)}};
    if (edit.after) {
        row["length_m_after"] = fmt::to_string(edit.after->length());
        row["area_m2_after"] = fmt::to_string(edit.after->area());
    }
    return row;
}

TEST(Oshdb, EachRowMatchesButForTheKnownDifferences) {
    SKIP_WITHOUT_SHARED_DATA();
    std::map<std::string, TsvRow> ours;
    const auto key_of = [](const std::string& query, const TsvRow& row) {
        return query + " " + row.at("entity") + " " + row.at("timestamp");
    };
    for (const TsvRow& query : history_table("queries.tsv")) {
        if (query.at("view").ends_with("rows")) {
            const auto history = open_history({shared_data("history/" + query.at("file"))});
            const auto rows_of = [&](const auto& view) {
                return query_in_table(view, query).map([](const auto& item) { return row_as_oshdb(item); }).collect();
            };
            for (const TsvRow& row :
                 query.at("view") == "snapshot-rows" ? rows_of(snapshots(history)) : rows_of(contributions(history))) {
                ours[key_of(query.at("query"), row)] = row;
            }
        }
    }
    std::map<std::string, std::set<std::string>> differences; // the columns, by entity
    for (const char* table : {"oshdb-snapshot-rows.tsv", "oshdb-contribution-rows.tsv"}) {
        for (const TsvRow& row : history_table(table)) {
            const auto own = ours.extract(key_of(row.at("query"), row));
            if (own && !own.mapped().contains("version") && row.at("types") == "C") {
                own.mapped().erase("version_before"); // OSHDB has one where an entity comes back
            }
            for (const auto& [column, value] : own ? own.mapped() : TsvRow{{"entity", "none"}}) {
                const std::string& theirs = row.at(column);
                const double tolerance =
                    column.starts_with("length") ? 0.0012 : (column.starts_with("area") ? 1e-5 : 0);
                if (tolerance > 0
                        ? std::abs(std::stod(value) - std::stod(theirs)) > tolerance * std::stod(theirs) + 1e-3
                        : value != theirs) {
                    differences[row.at("entity")].insert(column.substr(0, column.find("_after")));
                }
            }
        }
    }
    EXPECT_THAT(ours, testing::IsEmpty());
    const decltype(differences) known{
        {"n9", {"entity", "changeset", "last_modified"}}, // its timestamps run backwards
        {"w4", {"types", "length_m", "area_m2"}},         // to OSHDB, highway=no and natural=no make polygons
        {"w5", {"entity", "types"}},                      // OSHDB keeps it when it has no nodes left
        {"r1", {"area_m2"}},                              // OSHDB trusts its swapped roles
        {"w33611645", {"length_m"}},                      // OSHDB bridges missing nodes
        {"w38155351", {"types", "length_m"}},
        {"w9", {"area_m2"}}, // thin, so that geodesic edges change the area by 0.002 to 0.003 %
        {"w107675730", {"area_m2"}},
        {"w130531243", {"area_m2"}}};
    EXPECT_EQ(differences, known);
}

} // namespace
} // namespace osmdex::test
