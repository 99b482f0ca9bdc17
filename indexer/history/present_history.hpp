#pragma once

#include "history/history.hpp"
#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"

namespace osmdex {

/// The name's history index if it has one. Otherwise its documents, as a history of one moment.
std::shared_ptr<const History> open_cluster_history(const ClusterOptions& cluster, const IndexNames& names);

} // namespace osmdex
