#pragma once

#include "base/context.hpp"
#include "osm/dataset.hpp"
#include "osm/members.hpp"
#include "osm/moment.hpp"

#include <map>
#include <mutex>
#include <unordered_map>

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
        size_t bytes = 0;

        Versions versions(Id id) const;
    };

    /// The block that holds `id`, if it is decoded already.
    std::shared_ptr<const Entry> known_block(Type type, Id id);

    /// The block that holds `id` if any does.
    std::shared_ptr<const Entry> block_for(Type type, Id id);

    /// Whether another block may be decoded. Those that the cache has dropped count while a finder holds them.
    bool has_room() const;

    const Dataset& m_data;
    std::shared_ptr<std::atomic<uint64_t>> m_live_bytes = std::make_shared<std::atomic<uint64_t>>(0);
    std::mutex m_mutex;
    PerType<std::map<Id, std::shared_ptr<const Entry>>> m_blocks;
    size_t m_bytes = 0;
};

/// One thread's way to objects by id. Neighbours in id are read in whole blocks, each of which takes over 100 KB once
/// it is decoded. On the planet, the members of one relation lie in thousands of blocks. So once a finder has decoded
/// its share of the memory, it takes out of further blocks only the object that it is asked for.
class ObjectFinder {
public:
    explicit ObjectFinder(ObjectCache& cache)
        : m_cache(&cache), m_share(memory_budget().held_blocks() / thread_count()) {}

    /// Empty for an unknown object. The result holds until `release`.
    Versions versions(ObjectId object);

    /// The block that holds the object, or would.
    std::span<const Object> block_of(ObjectId object) { return block_for(object.type, object.id).buffer.objects; }

    /// Lets go of everything found so far.
    void release();

    /// Does so if that has grown well past its share of the memory.
    void trim();

private:
    using Entry = ObjectCache::Entry;

    /// Objects that were taken out of their blocks.
    struct Singles {
        PerType<std::unordered_map<Id, Versions>> found;
        ObjectBuffer kept;
        size_t bytes = 0;
        // The block last read, as the next object is often in it too.
        ObjectId block{Type::node, lowest_id};
        std::string block_bytes;
        ObjectBuffer scratch;
    };

    const Entry* held_block(Type type, Id id);
    const Entry& block_for(Type type, Id id);
    const Entry& hold(Type type, const std::shared_ptr<const Entry>& block);
    Versions single(ObjectId object);

    ObjectCache* m_cache;
    uint64_t m_share;
    uint64_t m_held_bytes = 0;
    uint64_t m_decoded_bytes = 0; ///< of the held blocks that were not in the cache
    std::unique_ptr<Singles> m_singles;
    PerType<std::map<Id, std::shared_ptr<const Entry>>> m_held;
    PerType<const Entry*> m_recent{};
};

/// Objects and their members as they stood at one moment.
class MembersAt : public Members {
public:
    MembersAt(ObjectFinder& finder, Moment moment) : m_finder(finder), m_moment(moment) {}

    /// Null where the object is missing or deleted.
    const Object* find(ObjectId object) {
        const Object* version = version_at(m_finder.versions(object), m_moment);
        return version != nullptr && version->state != State::deleted ? version : nullptr;
    }

    Location node(Id id) override {
        const Object* found = find({Type::node, id});
        return found != nullptr ? found->location : Location{};
    }

    const Object* way(Id id) override { return find({Type::way, id}); }

    Moment moment() const { return m_moment; }

private:
    ObjectFinder& m_finder;
    Moment m_moment;
};

} // namespace osmdex
