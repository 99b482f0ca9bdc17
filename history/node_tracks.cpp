#include "history/node_tracks.hpp"

#include "osm/moment.hpp"

#include <mutex>

namespace osmdex {

NodeTracks::NodeTracks(const Dataset& data) : m_data(data) {
    static std::atomic<uint64_t> made = 0;
    m_serial = ++made;
}

const NodeTracks::Decoded& NodeTracks::block_for(Id id) const {
    {
        const std::shared_lock lock(m_mutex);
        if (const auto known = m_blocks.lower_bound(id); known != m_blocks.end() && known->second.first <= id) {
            return known->second;
        }
    }
    // Past the last block lies one more, with nothing in it.
    const std::optional<Id> found = m_data.find_block(Type::node, id);
    const Id last = found.value_or(std::numeric_limits<Id>::max());
    if (const std::shared_lock lock(m_mutex); m_blocks.contains(last)) {
        return m_blocks.at(last);
    }
    thread_local ObjectBuffer buffer;
    buffer.clear();
    if (found) {
        m_data.read_block(Type::node, last, buffer);
    }
    std::vector<Id> ids;
    std::vector<uint32_t> starts;
    std::vector<NodeVersion> versions(buffer.objects.size());
    ids.reserve(versions.size());
    starts.reserve(versions.size() + 1);
    for (uint32_t i = 0; i < versions.size(); ++i) {
        const Object& node = buffer.objects[i];
        if (ids.empty() || ids.back() != node.id) {
            ids.push_back(node.id);
            starts.push_back(i);
        }
        versions[i] = {node.time, node.commit, node.changeset, node.uid,
                       node.state == State::deleted ? Location{} : node.location};
    }
    starts.push_back(static_cast<uint32_t>(versions.size()));
    const Id first = ids.empty() ? id : std::min(id, ids[0]);
    const std::unique_lock lock(m_mutex);
    const Decoded block{first, last, m_arena.copy(ids), m_arena.copy(starts), m_arena.copy(versions)};
    return m_blocks.emplace(last, block).first->second;
}

std::span<const NodeVersion> NodeTracks::find(Id id, uint32_t commit) const {
    // Where this thread's recent look-ups ended, as the next is usually close to one of them.
    struct Hint {
        uint64_t owner;
        const Decoded* block;
        size_t index;
    };
    thread_local std::array<Hint, 4096> hints{};
    Hint& hint = hints[static_cast<uint64_t>(id >> 7) % hints.size()];
    if (hint.owner != m_serial || id < hint.block->first || id > hint.block->last) {
        hint = {m_serial, &block_for(id), 0};
    }
    const Decoded& block = *hint.block;
    if (block.ids.empty()) {
        return {};
    }
    size_t index = hint.index + static_cast<size_t>(id - block.ids[hint.index]);
    if (index >= block.ids.size() || block.ids[index] != id) {
        index = 0;
        for (size_t left = block.ids.size(); left > 1; left -= left / 2) {
            index += block.ids[index + left / 2] <= id ? left / 2 : 0;
        }
        if (block.ids[index] != id) {
            return {};
        }
    }
    hint.index = index;
    return versions_up_to(block.versions.subspan(block.starts[index], block.starts[index + 1] - block.starts[index]),
                          {commit});
}

} // namespace osmdex
