#pragma once

#include "indexer/loading/fill_indices.hpp"
#include "pipeline/cluster_choices.hpp"
#include "pipeline/store_choices.hpp"

namespace osmdex {

struct ImportJob {
    std::vector<std::string> files; ///< with none, the index is rebuilt from the store
    bool add = false;               ///< they become further sources of the store, each as `[NAME=]FILE`
    LoadOptions load;
    std::optional<bool> no_index; ///< unset: as the store that is replaced has it
    DocumentChoices documents;
    StoreChoices store;
    ClusterChoices cluster;
};

struct ImportResult {
    struct Index {
        IndexNames names;
        std::string cluster; ///< its URLs
        LoadResult loaded;
    };

    std::optional<Index> index;
    std::optional<StoreState> new_store;
};

/// Loads files into an index, a store or both. What they replace stays whole until the new ones are.
ImportResult run_import(ImportJob job);

} // namespace osmdex
