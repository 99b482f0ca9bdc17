// How many kilometres of road were there at each time?

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"

#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: road_length FILE.osh.pbf TIMES, as in 2008/2017/P1M\n";
        return 2;
    }
    const auto lengths = osmdex::snapshots(osmdex::open_history({argv[1]}))
                             .filter("highway=* and type:way")
                             .timestamps(argv[2])
                             .aggregate_by_timestamp()
                             .sum(&osmdex::EntitySnapshot::length);
    for (const auto& [time, metres] : lengths) {
        std::cout << fmt::format("{} {:.3f} km\n", osmdex::format_time(time), metres / 1000);
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
