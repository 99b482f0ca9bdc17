#pragma once

#include "osm/member_tables.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

namespace osmdex {

/// What a block is decoded into: whole objects of one type, or the tracks of nodes.
enum class BlockForm : uint8_t { nodes, ways, relations, tracks };

constexpr BlockForm form_of(Type type) {
    return static_cast<BlockForm>(type);
}

struct DecodedBlock {
    BlockForm form = BlockForm::nodes;

    Id last = 0;
    std::vector<Id> ids;
    /// Where each id's versions begin in `buffer.objects` or `tracks`, and then where the last one's end.
    std::vector<uint32_t> starts;
    ObjectBuffer buffer{4096};
    std::vector<NodeVersion> tracks;
    size_t bytes = 0; ///< roughly the memory that it takes
};

/// A dataset's most recently decoded blocks, up to a number of bytes. Threads share it. It is split into shards with a
/// lock each, and decodes under none of them.
class BlockCache {
public:
    BlockCache(const Dataset& data, uint64_t bytes) : m_data(data), m_limit(bytes) {}

    /// The block that holds the id, if any does.
    std::shared_ptr<const DecodedBlock> find(BlockForm form, Id id);

    /// Null until tracks have been decoded so often that a table of them all costs less than going on that way.
    const TrackTable* track_table() const { return m_ready_table.load(std::memory_order_acquire); }

private:
    using Key = std::pair<BlockForm, Id>; ///< with the block's last id

    struct KeyHash {
        size_t operator()(const Key& key) const {
            return 4 * static_cast<size_t>(key.second) + static_cast<size_t>(key.first);
        }
    };

    struct Shard {
        std::mutex mutex;
        std::unordered_map<Key, std::shared_ptr<const DecodedBlock>, KeyHash> blocks;
        std::list<Key> oldest_first;
    };

    void make_room(uint64_t bytes);
    void count_decoded_tracks(uint64_t versions);

    static constexpr size_t shard_count = 61;

    const Dataset& m_data;
    uint64_t m_limit;
    std::atomic<uint64_t> m_bytes = 0;
    std::atomic<size_t> m_next_to_shrink = 0;
    std::array<Shard, shard_count> m_shards;
    std::atomic<uint64_t> m_decoded_track_versions = 0;
    std::optional<TrackTable> m_table;
    std::atomic<const TrackTable*> m_ready_table = nullptr;
};

} // namespace osmdex
