// Which streets have had several names? Prints each as it is found.

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"

#include <iostream>

namespace {

/// Empty if the name never changed.
std::string story_of(const std::vector<osmdex::Contribution>& edits) {
    std::vector<std::string_view> names;
    names.reserve(edits.size());
    for (const osmdex::Contribution& edit : edits) {
        names.push_back(edit.state().entity().tag("name").value_or(""));
    }
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names.size() > 1 ? fmt::format("way/{}: {}\n", edits[0].entity().id, fmt::join(names, " -> ")) : "";
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: renamed_streets FILE.osh.pbf\n";
        return 2;
    }
    const auto stories = osmdex::contributions(osmdex::open_history({argv[1]}))
                             .latest()
                             .filter("highway=* and name=* and type:way")
                             .group_by_entity()
                             .map(story_of);
    for (const std::string& story : stories.stream()) {
        std::cout << story;
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
