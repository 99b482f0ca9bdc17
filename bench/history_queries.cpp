// Loads a history file, and times the queries that a table like OSHDB's queries.tsv has for it.

#include "base/strings.hpp"
#include "history/local_history.hpp"
#include "history/map_reducer.hpp"

#include <fstream>

namespace {

using namespace osmdex;

/// A box, or a polygon of one ring as WKT.
Region read_area(std::string_view text) {
    if (!text.starts_with("POLYGON((")) {
        return Region::from_box(text);
    }
    Json ring = Json::array();
    for (const std::string_view point : split(text.substr(9, text.size() - 11), ',')) {
        const auto degrees = split(point, ' ');
        ring.push_back({parse_number<double>(degrees.at(0)).value(), parse_number<double>(degrees.at(1)).value()});
    }
    return Region::from_geojson({{"type", "Polygon"}, {"coordinates", Json::array({ring})}}, text);
}

/// All that the tables of OSHDB's answers have.
struct Sums {
    std::array<double, 6> columns{};
    std::set<uint32_t> users;
    std::set<uint32_t> changesets;

    void add(const EntitySnapshot& snapshot) {
        columns = {columns[0] + 1, columns[1] + snapshot.length(), columns[2] + snapshot.area()};
    }
    void add(const Contribution& edit) {
        ++columns[0];
        for (size_t type = 0; type < edit.types.size(); ++type) {
            columns[1 + type] += edit.types[type] ? 1 : 0;
        }
        columns[5] += edit.types.none() ? 1 : 0;
        users.insert(edit.contributor);
        changesets.insert(edit.changeset);
    }
    void merge(Sums& other) {
        std::ranges::transform(columns, other.columns, columns.begin(), std::plus());
        users.merge(other.users);
        changesets.merge(other.changesets);
    }
};

template <typename Item>
double count_items(MapReducer<Item> query, const std::vector<std::string_view>& row) {
    query = row.at(4) == "-" ? query : query.area_of_interest(read_area(row[4]));
    const auto totals = query.filter(row[3] == "-" ? "" : row[3])
                            .timestamps(row.at(5))
                            .aggregate_by_timestamp()
                            .fold([] { return Sums(); }, [](Sums& sums, const Item& item) { sums.add(item); },
                                  [](Sums& sums, Sums& more) { sums.merge(more); });
    double items = 0;
    for (const auto& [time, sums] : totals) {
        items += sums.columns[0];
    }
    return items;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        fmt::print(stderr, "usage: osmdex_history_queries FILE.osh.pbf QUERIES.tsv\n");
        return 2;
    }
    const auto history = open_history({argv[1]});
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    std::ifstream table(argv[2]);
    double items = 0;
    for (std::string line; std::getline(table, line);) {
        if (const auto row = split(line, '\t'); row.size() == 6 && row[1] == Path(argv[1]).filename().string()) {
            items +=
                row[2] == "snapshot" ? count_items(snapshots(history), row) : count_items(contributions(history), row);
        }
    }
    const Json result = {{"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()},
                         {"cpuSeconds", static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC},
                         {"items", items}};
    fmt::print("{}\n", result.dump());
} catch (const std::exception& error) {
    fmt::print(stderr, "osmdex_history_queries: {}\n", error.what());
    return 1;
}
