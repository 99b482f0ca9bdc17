#pragma once

// The header under which docs/library.md offers ClusterHistory.
#include "indexer/history/cluster_history.hpp"
