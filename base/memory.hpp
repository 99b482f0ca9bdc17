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

    // Building or compacting a store, which sorts eight tables at once. A vector that grows needs three times its size.
    uint64_t link_sorter() const { return total / 32; }

    // Reading objects by id.
    uint64_t block_cache() const { return total / 2; }
    /// An update reads four snapshots at once: one for the diffs, and one for each output.
    uint64_t block_cache_of_update() const { return block_cache() / 4; }
    /// For all of a job's readers together. Most of what they hold is in the cache as well.
    uint64_t held_by_readers() const { return total / 16; }

    /// The towns and boundaries that give places their addresses. An update has them as of two moments.
    uint64_t gazetteer() const { return total / 16; }

    // Applying diffs, and sending what they changed.
    uint64_t diffs_read_ahead() const { return total / 8; }
    uint64_t versions_per_transaction() const { return total / 8192; }
    uint64_t unwritten_changes() const { return total / 16; }
    uint64_t objects_per_span() const { return total / 2048; }

    // Limits on one piece of input, which cannot be split. Past them it is refused.

    uint64_t largest_download_of_unknown_size() const { return total; }
    uint64_t largest_packed_diff() const { return total / 2; }
    uint64_t largest_diff() const { return 2 * total; }
    uint64_t largest_search_reply() const { return total / 4; }
};

} // namespace osmdex
