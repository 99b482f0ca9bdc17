#pragma once

#include "pipeline/region_choice.hpp"
#include "store/settings.hpp"

namespace osmdex {

/// Where the store is, and those of its settings that the user gave anew.
struct StoreChoices {
    bool changes_settings() const { return region || keep_history || !dropped_outputs.empty(); }

    /// Throws UsageError if one is no output.
    void check_dropped_outputs() const;

    /// Throws UsageError if versions would be pruned that a history index needs for its updates.
    void check_retention(bool has_history_index) const;
    /// Throws if the retention that was given is shorter than the one that a store has.
    void refuse_shorter_retention(Time stored) const;

    /// Looks up a region that was given as an object. It must be called before `write_settings`.
    void find_region(const ShapeFinder& find);

    /// Writes the settings that were given over the stored ones.
    void write_settings(Transaction& transaction) const;

    std::string folder;
    std::optional<std::optional<RegionChoice>> region; ///< given, and then not `none`
    std::optional<Time> keep_history;
    std::vector<std::string> dropped_outputs;
};

} // namespace osmdex
