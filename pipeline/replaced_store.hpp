#pragma once

#include "indexer/loading/index_settings.hpp"
#include "store/records.hpp"
#include "store/settings.hpp"

namespace osmdex {

/// What an import takes over from the store that it replaces.
struct ReplacedStore {
    explicit ReplacedStore(Path store_folder);

    /// Throws if an output has unpublished work, unless it is among those to drop.
    void require_published(const std::vector<std::string>& dropped_outputs) const;

    /// Throws if the new store has under half as much, unless the old one is no more than a sample.
    void refuse_much_smaller(const StoreState& fresh) const;

    /// Gives a new store the region, the outputs and, where a file names none, its old source's feed. Throws if the
    /// region is kept although the new data lies elsewhere.
    void hand_over(Transaction& transaction, bool keeps_region) const;

    Path folder;
    StoreState state;
    Extent extent;
    DocumentOptions documents;
    std::optional<Region> region;
    std::optional<Time> retention;
    std::optional<IndexBinding> index;
    std::map<std::string, std::string> outputs; ///< as `unfinished_work` gives them
};

} // namespace osmdex
