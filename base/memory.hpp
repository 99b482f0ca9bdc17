#pragma once

#include <cstdint>

namespace osmdex {

/// The heap that a job may use, and the share of each part of it. What does not fit goes to disk or is read again.
/// The shares under one heading are in use at the same time.
struct MemoryBudget {
    uint64_t total = uint64_t{2} << 30U;

    // Reading files.

    uint64_t merge_buffers() const { return total / 2; }
    uint64_t member_way_bits() const { return total / 16; }

    // Building a store, which sorts five tables at once. A vector that grows needs three times its size.

    uint64_t link_sorter() const { return total / 16; }

    // Reading objects by id.

    uint64_t object_cache() const { return total / 4; }
    /// Beyond the cache, for all threads together. Single objects get as much again.
    uint64_t held_blocks() const { return total / 8; }
    uint64_t node_tracks() const { return total / 2; }

    // Applying diffs, and sending what they changed.

    uint64_t diffs_read_ahead() const { return total / 8; }
    uint64_t versions_per_transaction() const { return total / 8192; }
    uint64_t objects_per_span() const { return total / 2048; }

    // Limits on one piece of input, which cannot be split. Past them it is refused.

    uint64_t largest_download_of_unknown_size() const { return total; }
    uint64_t largest_packed_diff() const { return total / 2; }
    uint64_t largest_diff() const { return 2 * total; }
    uint64_t largest_search_reply() const { return total / 4; }
};

} // namespace osmdex
