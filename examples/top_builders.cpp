// Who added the most buildings?

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"

#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: top_builders FILE.osh.pbf\n";
        return 2;
    }
    using osmdex::Contribution;
    const auto counts = osmdex::contributions(osmdex::open_history({argv[1]}))
                            .latest()
                            .filter("building=* and building!=no")
                            .filter([](const Contribution& edit) { return !edit.before; })
                            .aggregate_by(&Contribution::contributor)
                            .count();
    std::vector<std::pair<uint32_t, uint64_t>> ranking(counts.begin(), counts.end());
    std::ranges::stable_sort(ranking, [](const auto& one, const auto& other) { return one.second > other.second; });
    ranking.resize(std::min<size_t>(ranking.size(), 10));
    for (const auto& [uid, count] : ranking) {
        std::cout << "user " << uid << ": " << count << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
