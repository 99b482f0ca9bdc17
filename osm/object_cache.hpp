#pragma once

#include "osm/dataset.hpp"
#include "osm/members.hpp"

#include <map>
#include <mutex>

namespace osmdex {

/// Keeps the decoded blocks of a dataset, up to a budget, for looking objects up by id. Threads share the cache,
/// and each reads through its own ObjectFinder.
class ObjectCache {
public:
    explicit ObjectCache(const Dataset& data) : m_data(data) {}

private:
    friend class ObjectFinder;

    struct Entry {
        Id first = 0; ///< the lowest id known to belong here
        Id last = 0;
        ObjectBuffer buffer;
        std::vector<Id> ids; ///< of its objects; searching these touches far less memory
    };

    /// The block that holds `id` if any does.
    std::shared_ptr<const Entry> block_for(Type type, Id id);

    const Dataset& m_data;
    std::mutex m_mutex;
    PerType<std::map<Id, std::shared_ptr<const Entry>>> m_blocks;
    size_t m_bytes = 0;
};

class ObjectFinder {
public:
    explicit ObjectFinder(ObjectCache& cache) : m_cache(&cache) {}

    /// Empty for an unknown object. The result holds until `release`.
    Versions versions(ObjectId object);

    /// The block that holds the object, or would.
    std::span<const Object> block_of(ObjectId object) { return block_for(object.type, object.id).buffer.objects; }

    /// Lets go of everything found so far.
    void release();

    /// Does so if that has grown past its share of the memory budget.
    void trim();

private:
    using Entry = ObjectCache::Entry;

    const Entry& block_for(Type type, Id id);

    ObjectCache* m_cache;
    PerType<std::map<Id, std::shared_ptr<const Entry>>> m_held;
    PerType<const Entry*> m_recent{};
};

/// Members as they stand in the version that `pick(Versions)` returns; null means none.
template <typename Pick>
class PickedMembers : public Members {
public:
    PickedMembers(ObjectFinder& finder, Pick pick) : m_finder(finder), m_pick(std::move(pick)) {}

    /// Null where the object is missing or deleted.
    const Object* find(ObjectId object) {
        const Object* picked = m_pick(m_finder.versions(object));
        return picked != nullptr && picked->state != State::deleted ? picked : nullptr;
    }

    Location node(Id id) override {
        const Object* found = find({Type::node, id});
        return found != nullptr ? found->location : Location{};
    }

    const Object* way(Id id) override { return find({Type::way, id}); }

private:
    ObjectFinder& m_finder;
    Pick m_pick;
};

/// The last version whose `field` is not above `limit`, or null. The field must never fall between versions.
inline const Object* last_version_up_to(Versions versions, uint32_t Object::*field, int64_t limit) {
    const auto after =
        std::ranges::upper_bound(versions, limit, {}, [&](const Object& o) -> int64_t { return o.*field; });
    return after == versions.begin() ? nullptr : &*(after - 1);
}

/// Picks the state that a store's commit left.
struct AsOfCommit {
    uint32_t commit;
    const Object* operator()(Versions versions) const { return last_version_up_to(versions, &Object::commit, commit); }
};

} // namespace osmdex
