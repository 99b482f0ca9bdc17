#pragma once

#include "osm/dataset.hpp"
#include "store/retention.hpp"

namespace osmdex {

struct FillOptions {
    Horizon horizon = {}; ///< what it drops is left out
    /// Versions from this time on are linked to their changesets. Without it, that table is left to the caller.
    std::optional<Time> link_changesets_from = {};
    /// Sees each block of the data on the way, on any thread.
    std::function<void(std::span<const Object>)> also = {};
};

/// What went into the tables.
struct Filled {
    std::array<uint64_t, 3> objects{};
    std::array<uint64_t, 3> versions{};
    Extent extent;
    Box box; ///< around the nodes, give or take a cell
};

/// Appends a dataset's objects, and the link tables that follow from them. Importing, compacting and migrating all
/// make a store this way.
Filled fill_tables(const Dataset& data, const FillOptions& options, const AppendEntry& append);

} // namespace osmdex
