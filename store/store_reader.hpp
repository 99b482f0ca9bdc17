#pragma once

#include "base/algorithms.hpp"
#include "osm/object_reader.hpp"
#include "store/indexes.hpp"
#include "store/store.hpp"

namespace osmdex {

/// An ObjectReader that can also ask a store's indexes. Those give sorted candidates, which may include objects that
/// do not qualify, or no longer do.
class StoreReader : public ObjectReader {
public:
    explicit StoreReader(const Snapshot& snapshot) : ObjectReader(snapshot), m_snapshot(&snapshot) {}

    const StoreState& state() const { return m_snapshot->state(); }

    /// The ways or relations whose shapes use one of `members` directly.
    std::vector<ObjectId> parents(std::span<const ObjectId> members, Type parent_type) const {
        return find_parents(*m_snapshot, members, parent_type);
    }

    /// `members`, with the ways and relations that use them, and those ways' relations.
    std::vector<ObjectId> with_parents(std::vector<ObjectId> members) const {
        members.append_range(parents(members, Type::way));
        members.append_range(parents(members, Type::relation));
        sort_unique(members);
        return members;
    }

    ChangesetObjects changeset(uint32_t id) const { return find_changeset(*m_snapshot, id); }

private:
    const Snapshot* m_snapshot;
};

} // namespace osmdex
