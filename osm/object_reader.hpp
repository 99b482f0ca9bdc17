#pragma once

#include "osm/dataset.hpp"
#include "osm/members.hpp"
#include "osm/moment.hpp"

#include <map>
#include <unordered_map>

namespace osmdex {

/// The one way to find an object by its id, as of any moment. Each thread uses its own, and all share the dataset's
/// cache. What it returns holds until `trim`.
///
/// To keep that promise it holds on to the decoded blocks. On the planet, the members of one relation lie in thousands
/// of blocks. So once it holds its share of the memory, it copies out of further blocks only what it is asked for.
class ObjectReader {
public:
    /// With `latest`, which must be of the same data, the present members come from there.
    explicit ObjectReader(const Dataset& data, const LatestMembers* latest = nullptr);

    // Both are empty for an unknown object.
    Versions versions(ObjectId object);
    NodeTrack track(Id node);

    /// Null where the object is missing or deleted.
    const Object* find(ObjectId object, Moment moment) { return existing_at(versions(object), moment); }
    /// Unknown where the node is missing or deleted.
    Location location(Id node, Moment moment);
    /// A way as a relation's member. The result holds only until the next call.
    const Object* member_way(Id way, Moment moment);

    /// Lets go of all that it holds, if that has filled its share of the memory.
    void trim();

private:
    struct HeldBlock {
        /// No other block has an id from this one up to the block's last. It falls as missing ids are looked for.
        Id first = 0;
        std::shared_ptr<const DecodedBlock> block;

        bool covers(BlockForm form, Id id) const {
            return block && block->form == form && first <= id && id <= block->last;
        }
    };

    /// Where a recent look-up ended, as the next is usually close to one of them.
    struct Hint {
        const HeldBlock* held = nullptr;
        size_t index = 0;
    };

    struct Held {
        std::array<Hint, 4096> hints{};
        std::array<const HeldBlock*, 4> most_recent{};        ///< by form
        std::map<std::pair<BlockForm, Id>, HeldBlock> blocks; ///< by their last ids
        uint64_t block_bytes = 0;

        ObjectBuffer copies;
        PerType<std::unordered_map<Id, Versions>> copied_objects;
        std::unordered_map<Id, NodeTrack> copied_tracks;
    };

    /// Null if the block is not held, and there is no room for it.
    Hint* hint_for(BlockForm form, Id id);
    const HeldBlock* held_block(BlockForm form, Id id);
    /// Returns the block that is held, which may be an equal one from before.
    const HeldBlock& hold(const HeldBlock& found);
    HeldBlock from_cache(BlockForm form, Id id) const;
    /// A block that holds only until the next call.
    const DecodedBlock& passing_block(BlockForm form, Id id);

    BlockCache* m_cache;
    uint64_t m_share;
    std::unique_ptr<Held> m_held = std::make_unique<Held>();
    HeldBlock m_passing;
    const LatestMembers* m_latest;
    std::unique_ptr<LatestMembers::Workspace> m_latest_workspace;
    std::unique_ptr<TrackTable::Hint> m_table_hint;
};

/// The members of ways and relations as they stood at one moment.
class MembersAt : public Members {
public:
    MembersAt(ObjectReader& reader, Moment moment) : m_reader(reader), m_moment(moment) {}

    Location node(Id id) override { return m_reader.location(id, m_moment); }
    const Object* way(Id id) override { return m_reader.member_way(id, m_moment); }
    const Object* relation(Id id) override { return m_reader.find({Type::relation, id}, m_moment); }

private:
    ObjectReader& m_reader;
    Moment m_moment;
};

} // namespace osmdex
