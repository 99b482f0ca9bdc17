#pragma once

#include "geometry/region.hpp"
#include "pipeline/store_choices.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say where the store is and what it keeps.
struct StoreArguments : StoreChoices {
    void declare(Options& options, const std::string& help);

    /// For the commands that write to it.
    void declare_settings(Options& options);

    /// Throws UsageError unless a folder was named.
    const std::string& required_folder() const;
};

/// Reads `[NAME=]N`.
ForSource<int64_t> parse_sequence(const std::string& text);

} // namespace osmdex
