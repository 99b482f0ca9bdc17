#pragma once

#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"
#include "places/search.hpp"

namespace osmdex {

/// The best places first, from the indices of one name or several. Throws UsageError for text that cannot be searched.
std::vector<FoundPlace> search_places(Cluster& cluster, const std::vector<IndexNames>& names,
                                      const PlaceQuestion& question);

} // namespace osmdex
