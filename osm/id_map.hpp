#pragma once

#include "base/scratch.hpp"
#include "osm/object.hpp"

#include <bit>
#include <vector>

namespace osmdex {

/// Maps ids to small values in scratch space. Its size follows the number of ids, however large or scattered.
/// Ids are added in rising order; after `finish`, any number of threads may look them up.
template <typename Value>
class IdMap {
public:
    /// Where recent look-ups ended, as the next is usually close to one of them.
    struct Hint {
        std::array<size_t, 1024> groups{};
    };

    void add(Id id, const Value& value) {
        if (m_open.present != 0 && m_open.key != key_of(id)) {
            close_group();
        }
        m_open.key = key_of(id);
        m_open.present |= bit_of(id);
        m_open_values[m_open_count++] = value;
    }

    void finish() {
        close_group();
        m_groups = m_group_file.map();
        m_signposts = m_signpost_file.map();
        m_values = m_value_file.map();
    }

    const Value* find(Id id, Hint& hint) const {
        const Id key = key_of(id);
        size_t& hinted = hint.groups[static_cast<uint64_t>(key) % hint.groups.size()];
        if (m_groups[hinted].key != key) {
            hinted = search(key);
        }
        const Group& group = m_groups[hinted];
        if (group.key != key || (group.present & bit_of(id)) == 0) {
            return nullptr;
        }
        return &m_values[group.first_value + std::popcount(group.present & (bit_of(id) - 1))];
    }

private:
    /// The ids that share all but their last six bits.
    struct Group {
        Id key = 0;
        uint64_t present = 0;
        uint64_t first_value = 0;
    };

    static constexpr size_t groups_per_signpost = 8;

    static Id key_of(Id id) { return id >> 6; }
    static uint64_t bit_of(Id id) { return uint64_t{1} << (static_cast<uint64_t>(id) & 63U); }

    void close_group() {
        if (m_group_file.size() % groups_per_signpost == 0) {
            m_signpost_file.push_back(m_open.key);
        }
        m_group_file.push_back(m_open);
        m_value_file.append({m_open_values.data(), m_open_count});
        m_open = {0, 0, m_value_file.size()};
        m_open_count = 0;
    }

    /// The last group whose key is not above `key`. Without branches, as these could not be predicted.
    size_t search(Id key) const {
        size_t signpost = 0;
        for (size_t left = m_signposts.size(); left > 1; left -= left / 2) {
            signpost += m_signposts[signpost + left / 2] <= key ? left / 2 : 0;
        }
        const size_t first = signpost * groups_per_signpost;
        size_t group = first;
        for (size_t i = first + 1; i < std::min(first + groups_per_signpost, m_groups.size()); ++i) {
            group += m_groups[i].key <= key ? 1 : 0;
        }
        return group;
    }

    Group m_open;
    std::array<Value, 64> m_open_values{};
    size_t m_open_count = 0;
    ScratchArray<Group> m_group_file;
    ScratchArray<Value> m_value_file;
    ScratchArray<Id> m_signpost_file; ///< the key of every eighth group
    std::span<const Id> m_signposts;
    std::span<const Group> m_groups;
    std::span<const Value> m_values;
};

} // namespace osmdex
