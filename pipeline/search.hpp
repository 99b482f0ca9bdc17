#pragma once

#include "output/rows.hpp"
#include "pipeline/cluster_choices.hpp"
#include "places/search.hpp"

namespace osmdex {

/// Searches the places of a cluster. Threads may share one, and it keeps its connections.
class Searcher {
public:
    explicit Searcher(const ClusterChoices& choices)
        : m_cluster(choices.reading_options()), m_names(choices.all_names()) {}

    /// The best first. Throws UsageError for a question that cannot be asked.
    std::vector<FoundPlace> find(const PlaceQuestion& question);

    /// The named boundaries and places that contain the point, smallest first, as far as the import has kept them.
    std::vector<FoundPlace> areas_at(Location point);

    /// How current the oldest of the indices is; 0 where unknown. Throws if one has no places.
    Time data_time();

private:
    Cluster m_cluster;
    std::vector<IndexNames> m_names;
};

/// A result's properties by Photon's names, with the names in that language where there are some. None is empty.
std::vector<std::pair<std::string_view, std::string>> properties_of(const Place& place, std::string_view language);

struct SearchJob {
    ClusterChoices cluster;
    PlaceQuestion question;
    std::string language;
    RowOptions rows;
};

/// Writes the results, and returns how many there are. With `at`, the areas around that point follow the places.
size_t run_search(const SearchJob& job, const TextSink& sink);

} // namespace osmdex
