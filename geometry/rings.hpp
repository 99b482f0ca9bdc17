#pragma once

#include "geometry/shape.hpp"

namespace osmdex {

/// A path of at least two points, in which no point equals the one before it.
struct Chain {
    std::vector<Location> points;
    bool inner = false; ///< made only of members with the role `inner`
};

struct JoinedChains {
    std::vector<Chain> rings;
    std::vector<Chain> open;
};

/// Joins chains end to end into closed rings. Chains that fit into no ring are returned unchanged in `open`.
JoinedChains join_rings(std::vector<Chain> chains);

/// For each ring, the position in `rings` of the smallest ring around it, or its own position if there is none.
std::vector<size_t> enclosing_rings(const std::vector<Chain>& rings);

/// Whether the rings cross each other or themselves so often that a repair would take minutes and mean nothing.
bool is_tangle(const std::vector<Chain>& rings);

/// Whether a closed ring has an area and nowhere touches itself.
bool is_simple_ring(Points ring);

} // namespace osmdex
