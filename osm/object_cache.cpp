#include "osm/object_cache.hpp"

#include "base/context.hpp"

namespace osmdex {
namespace {

template <typename Blocks>
auto find_covering(const Blocks& blocks, Id id) -> const typename Blocks::mapped_type* {
    const auto found = blocks.lower_bound(id);
    return found != blocks.end() && found->second->first <= id ? &found->second : nullptr;
}

} // namespace

std::shared_ptr<const ObjectCache::Entry> ObjectCache::block_for(Type type, Id id) {
    std::unique_lock lock(m_mutex);
    if (const auto* cached = find_covering(m_blocks[type], id)) {
        return *cached;
    }
    lock.unlock();
    // Past the last block lies one more, with nothing in it.
    const std::optional<Id> last = m_data.find_block(type, id);
    const Id key = last.value_or(std::numeric_limits<Id>::max());
    lock.lock();
    if (const auto cached = m_blocks[type].find(key); cached != m_blocks[type].end()) {
        return cached->second;
    }
    lock.unlock();

    auto entry = std::make_shared<Entry>(Entry{id, key, {}, {}});
    size_t bytes = 0;
    if (last) {
        m_data.read_block(type, *last, entry->buffer);
        entry->first = std::min(id, entry->buffer.objects.front().id);
        entry->ids.reserve(entry->buffer.objects.size());
        for (const Object& object : entry->buffer.objects) {
            entry->ids.push_back(object.id);
            bytes += sizeof(Object) + object.payload_bytes();
        }
    }
    lock.lock();
    // Starting afresh is as good as any finer rule here, since work moves on through the ids.
    if ((m_bytes += bytes) > memory_budget().object_cache()) {
        m_blocks = {};
        m_bytes = bytes;
    }
    return m_blocks[type].emplace(key, std::move(entry)).first->second;
}

const ObjectFinder::Entry& ObjectFinder::block_for(Type type, Id id) {
    const Entry*& recent = m_recent[type];
    if (recent == nullptr || id < recent->first || id > recent->last) {
        const auto* held = find_covering(m_held[type], id);
        if (held == nullptr) {
            auto block = m_cache->block_for(type, id);
            held = &m_held[type].emplace(block->last, block).first->second;
        }
        recent = held->get();
    }
    return *recent;
}

Versions ObjectFinder::versions(ObjectId object) {
    const Entry& block = block_for(object.type, object.id);
    const auto first = std::ranges::lower_bound(block.ids, object.id);
    const auto end = std::find_if(first, block.ids.end(), [&](Id other) { return other != object.id; });
    return Versions(block.buffer.objects).subspan(first - block.ids.begin(), end - first);
}

void ObjectFinder::trim() {
    constexpr uint64_t bytes_per_block = 128'000;
    const size_t held = m_held[Type::node].size() + m_held[Type::way].size() + m_held[Type::relation].size();
    if (held * bytes_per_block > memory_budget().held_blocks()) {
        release();
    }
}

void ObjectFinder::release() {
    m_held = {};
    m_recent = {};
}

} // namespace osmdex
