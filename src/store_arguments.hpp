#pragma once

#include "geometry/region.hpp"
#include "src/command_line.hpp"
#include "store/records.hpp"
#include "store/settings.hpp"

namespace osmdex {

/// The options that say where the store is and what it keeps.
struct StoreArguments {
    void declare(Options& options, const std::string& help);

    /// For the commands that write to it.
    void declare_settings(Options& options);

    /// Throws UsageError unless a folder was named.
    const std::string& required_folder() const;

    bool changes_settings() const { return region || keep_history || !dropped_outputs.empty(); }

    /// Throws UsageError if one is no output.
    void check_dropped_outputs() const;

    /// Throws UsageError if versions would be pruned that a history index needs for its updates.
    void check_retention(bool has_history_index) const;
    /// Throws if the retention that was given is shorter than the one that a store has.
    void refuse_shorter_retention(Time stored) const;

    /// Writes the settings that were given over the stored ones.
    void write_settings(Transaction& transaction) const;

    std::string folder;
    std::optional<std::optional<Region>> region; ///< given, and then not `none`
    std::optional<Time> keep_history;
    std::vector<std::string> dropped_outputs;
};

} // namespace osmdex
