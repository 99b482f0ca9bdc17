#include "osm/block_cache.hpp"

#include "osm/dataset.hpp"

namespace osmdex {
namespace {

Type type_in(BlockForm form) {
    return form == BlockForm::tracks ? Type::node : static_cast<Type>(form);
}

void list_ids(std::span<const Object> objects, DecodedBlock& block) {

    block.ids.reserve(objects.size());
    block.starts.reserve(objects.size() + 1);
    block.starts.push_back(0);
    for_each_object(objects, [&](Versions versions) {
        block.ids.push_back(versions[0].id);
        block.starts.push_back(block.starts.back() + static_cast<uint32_t>(versions.size()));
    });
    block.bytes += objects.size() * (sizeof(Id) + sizeof(uint32_t));
}

void decode_tracks(const Dataset& data, DecodedBlock& block) {
    thread_local ObjectBuffer buffer;
    buffer.clear();
    data.read_block(Type::node, block.last, buffer);
    list_ids(buffer.objects, block);
    block.tracks.resize(buffer.objects.size());
    std::ranges::transform(buffer.objects, block.tracks.begin(), NodeVersion::of);
    block.bytes += block.tracks.size() * sizeof(NodeVersion);
}

void decode_objects(const Dataset& data, DecodedBlock& block) {
    // It decodes into a list that has grown already, and keeps a copy of the exact size.
    thread_local std::vector<Object> roomy;
    std::vector<Object>& objects = block.buffer.objects;
    roomy.clear();
    objects.swap(roomy);
    data.read_block(type_in(block.form), block.last, block.buffer);
    objects.swap(roomy);
    objects = roomy;

    list_ids(objects, block);
    constexpr size_t text_and_slack = 6144;
    block.bytes += objects.size() * sizeof(Object) + text_and_slack;
    for (const Object& object : objects) {
        block.bytes += object.payload_bytes();
    }
}

} // namespace

std::shared_ptr<const DecodedBlock> BlockCache::find(BlockForm form, Id id) {
    // Past the last block lies one more, with nothing in it.
    const std::optional<Id> last = m_data.find_block(type_in(form), id);
    const Key key{form, last.value_or(std::numeric_limits<Id>::max())};
    Shard& shard = m_shards[KeyHash()(key) % shard_count];
    {
        const std::scoped_lock lock(shard.mutex);
        if (const auto known = shard.blocks.find(key); known != shard.blocks.end()) {
            return known->second;
        }
    }

    const auto block = std::make_shared<DecodedBlock>();
    block->form = form;

    block->last = key.second;
    block->bytes = 2 * sizeof(DecodedBlock); // with its entries in the shard
    if (last && form == BlockForm::tracks) {
        decode_tracks(m_data, *block);
        count_decoded_tracks(block->tracks.size());
    } else if (last) {
        decode_objects(m_data, *block);
    }

    make_room(block->bytes);
    const std::scoped_lock lock(shard.mutex);
    const auto [entry, is_new] = shard.blocks.emplace(key, block);
    if (is_new) {
        shard.oldest_first.push_back(key);
        m_bytes += block->bytes;
    }
    return entry->second;
}

// The shards take turns to drop their oldest block. That is as good as any finer rule, since work moves on through the
// ids.
void BlockCache::make_room(uint64_t bytes) {
    while (m_bytes > 0 && m_bytes + bytes > m_limit) {
        Shard& shard = m_shards[m_next_to_shrink++ % shard_count];
        const std::scoped_lock lock(shard.mutex);
        if (!shard.blocks.empty()) {
            m_bytes -= shard.blocks.extract(shard.oldest_first.front()).mapped()->bytes;
            shard.oldest_first.pop_front();
        }
    }
}

// The one thread that crosses the limit makes the table, while the others go on with the cache.
void BlockCache::count_decoded_tracks(uint64_t versions) {
    const uint64_t limit = 2 * m_data.version_count(Type::node);
    const uint64_t before = m_decoded_track_versions.fetch_add(versions);
    if (before <= limit && before + versions > limit) {
        m_ready_table.store(&m_table.emplace(m_data), std::memory_order_release);
    }
}

} // namespace osmdex
