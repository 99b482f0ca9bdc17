#include "osm/object_cache.hpp"

#include "base/context.hpp"
#include "osm/block.hpp"

namespace osmdex {
namespace {

template <typename Blocks>
auto find_covering(const Blocks& blocks, Id id) -> const typename Blocks::mapped_type* {
    const auto found = blocks.lower_bound(id);
    return found != blocks.end() && found->second->first <= id ? &found->second : nullptr;
}

} // namespace

Versions ObjectCache::Entry::versions(Id id) const {
    const auto start = std::ranges::lower_bound(ids, id);
    const auto end = std::find_if(start, ids.end(), [&](Id other) { return other != id; });
    return Versions(buffer.objects).subspan(start - ids.begin(), end - start);
}

std::shared_ptr<const ObjectCache::Entry> ObjectCache::known_block(Type type, Id id) {
    const std::scoped_lock lock(m_mutex);
    const auto* cached = find_covering(m_blocks[type], id);
    return cached != nullptr ? *cached : nullptr;
}

std::shared_ptr<const ObjectCache::Entry> ObjectCache::block_for(Type type, Id id) {
    if (auto cached = known_block(type, id)) {
        return cached;
    }
    // Past the last block lies one more, with nothing in it.
    const std::optional<Id> last = m_data.find_block(type, id);
    const Id key = last.value_or(std::numeric_limits<Id>::max());
    std::unique_lock lock(m_mutex);
    if (const auto cached = m_blocks[type].find(key); cached != m_blocks[type].end()) {
        return cached->second;
    }
    lock.unlock();

    const std::shared_ptr<Entry> entry(new Entry{id, key, {}, {}}, [live_bytes = m_live_bytes](const Entry* dropped) {
        *live_bytes -= dropped->bytes;
        delete dropped;
    });
    size_t bytes = 0;
    if (last) {
        m_data.read_block(type, *last, entry->buffer);
        entry->first = std::min(id, entry->buffer.objects.front().id);
        entry->ids.reserve(entry->buffer.objects.size());
        for (const Object& object : entry->buffer.objects) {
            entry->ids.push_back(object.id);
            bytes += sizeof(Id) + object.payload_bytes();
        }
        constexpr size_t text_and_slack = 16384;
        bytes += entry->buffer.objects.capacity() * sizeof(Object) + text_and_slack;
    }
    *m_live_bytes += entry->bytes = bytes;
    lock.lock();
    // Starting afresh is as good as any finer rule here, since work moves on through the ids.
    if ((m_bytes += bytes) > memory_budget().object_cache()) {
        m_blocks = {};
        m_bytes = bytes;
    }
    return m_blocks[type].emplace(key, entry).first->second;
}

bool ObjectCache::has_room() const {
    return *m_live_bytes < memory_budget().object_cache() + memory_budget().held_blocks();
}

const ObjectFinder::Entry* ObjectFinder::held_block(Type type, Id id) {
    const Entry*& recent = m_recent[type];
    if (recent == nullptr || id < recent->first || id > recent->last) {
        const auto* held = find_covering(m_held[type], id);
        if (held == nullptr) {
            return nullptr;
        }
        recent = held->get();
    }
    return recent;
}

const ObjectFinder::Entry& ObjectFinder::block_for(Type type, Id id) {
    if (const Entry* held = held_block(type, id)) {
        return *held;
    }
    return hold(type, m_cache->block_for(type, id));
}

const ObjectFinder::Entry& ObjectFinder::hold(Type type, const std::shared_ptr<const Entry>& block) {
    const auto [held, is_new] = m_held[type].emplace(block->last, block);
    m_held_bytes += is_new ? block->bytes : 0;
    return *(m_recent[type] = held->second.get());
}

Versions ObjectFinder::versions(ObjectId object) {
    if (const Entry* held = held_block(object.type, object.id)) {
        return held->versions(object.id);
    }
    if (const auto known = m_cache->known_block(object.type, object.id)) {
        return hold(object.type, known).versions(object.id);
    }
    if (m_decoded_bytes >= m_share || !m_cache->has_room()) {
        return single(object);
    }
    const Entry& block = block_for(object.type, object.id);
    m_decoded_bytes += block.bytes;
    return block.versions(object.id);
}

Versions ObjectFinder::single(ObjectId object) {
    if (!m_singles) {
        m_singles = std::make_unique<Singles>();
    }
    Singles& singles = *m_singles;
    if (const auto known = singles.found[object.type].find(object.id); known != singles.found[object.type].end()) {
        return known->second;
    }
    Versions versions;
    if (const auto last = m_cache->m_data.find_block(object.type, object.id)) {
        if (const ObjectId name{object.type, *last}; singles.block != name) {
            singles.block_bytes = m_cache->m_data.block_bytes(object.type, *last);
            singles.block = name;
        }
        singles.scratch.clear();
        decode_object(object, singles.block_bytes, singles.scratch);
        versions = singles.scratch.objects;
    }
    constexpr size_t bytes_per_entry = 64;
    singles.bytes += bytes_per_entry;
    for (const Object& version : versions) {
        singles.bytes += sizeof(Object) + version.payload_bytes();
    }
    return singles.found[object.type][object.id] = singles.kept.keep(versions);
}

void ObjectFinder::trim() {
    if (m_held_bytes > memory_budget().held_blocks() || (m_singles && m_singles->bytes > m_share)) {
        release();
    }
}

void ObjectFinder::release() {
    m_held = {};
    m_recent = {};
    m_held_bytes = m_decoded_bytes = 0;
    m_singles.reset();
}

} // namespace osmdex
