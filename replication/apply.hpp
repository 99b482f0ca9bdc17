#pragma once

#include "geometry/region.hpp"
#include "replication/diff.hpp"
#include "store/editor.hpp"

namespace osmdex {

/// What became of the changes in some diffs.
struct ChangeCounts {
    uint64_t diffs = 0;
    uint64_t applied = 0;
    uint64_t known = 0;   ///< the store had that version or a later one
    uint64_t outside = 0; ///< of the region
    uint64_t held = 0;    ///< deletions of what another source still holds
    uint64_t redated = 0; ///< their timestamps could not be true

    ChangeCounts& operator+=(const ChangeCounts& other);
};

struct ApplyOptions {
    std::optional<Region> region;
    /// Sees each diff first, and may throw a Refusal.
    std::function<void(const Diff&)> check;
};

/// Makes one commit of the diff's new versions. A Refusal leaves the editor as it was.
ChangeCounts apply_diff(Diff diff, const ApplyOptions& options, StoreEditor& store);

} // namespace osmdex
