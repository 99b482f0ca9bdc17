#pragma once

#include "store/holdings.hpp"
#include "store/store_reader.hpp"

#include <set>

namespace osmdex {

/// Gathers new versions for one or more commits, and writes them in one transaction.
class StoreEditor {
    Snapshot m_base; // first, as the public members start from it

public:
    explicit StoreEditor(const Store& store) : m_base(store) {}
    /// Goes on from what `pending` has written, and must be written to that transaction.
    StoreEditor(const Store& store, Transaction& pending) : m_base(store, pending) {}

    /// The store before these edits.
    const Snapshot& base() const { return m_base; }

    // The caller may change these; they are written with the rest.
    StoreState state = m_base.state();
    Extent extent = Extent::read(m_base);
    Holdings holdings{m_base};
    std::map<std::string, Json> records;

    /// With the changes to `records` so far.
    Json record(const std::string& name) const {
        return records.contains(name) ? records.at(name) : read_record(m_base, name);
    }

    /// Reads ahead, on all cores, the blocks that `objects` are in.
    void prefetch(std::span<const Object> objects);

    /// With the edits so far. The result holds until the next call of this or `add`.
    Versions versions(ObjectId object);

    /// The ways that may use one of the nodes, with the edits so far.
    std::vector<ObjectId> find_ways_of(std::span<const ObjectId> nodes) const;

    /// What becomes of the changeset of a version that is added.
    enum class ChangesetUse {
        publish,     ///< the outputs hear of it
        keep,        ///< it can be asked for
        keep_a_part, ///< likewise, but the store may lack some of its edits
        forget,
    };

    /// Appends a version to its object, as part of the commit under way.
    void add(const Object& version, ChangesetUse use = ChangesetUse::publish);

    /// Notes that the changeset has edits which were not taken.
    void note_outside(uint32_t changeset, Time seen);

    /// Ends the commit under way, at `state.data_time`.
    void close_commit(int64_t sequence = no_sequence, SourceNumbers sources = {});

    /// Whether it holds as much as one transaction should.
    bool is_full() const { return std::max(size(), holdings.changes()) > memory_budget().versions_per_transaction(); }

    /// Writes everything, and prunes what has fallen behind the horizon. The editor is then spent.
    void write(Transaction& transaction);

private:
    size_t size() const { return m_added.objects.size(); }
    Versions held_versions(ObjectId object);
    void link_moved_objects();
    // The all-time box with these edits, and without them.
    CellBox box_of(ObjectId object);
    CellBox box_before(ObjectId object);

    StoreReader m_reader{m_base};
    ObjectBuffer m_added;
    ObjectBuffer m_earlier; ///< the stored versions of edited objects, so that their blocks need not stay in memory
    std::map<ObjectId, std::vector<Object>> m_edited;
    std::vector<Commit> m_commits;
    Commit m_open;
    LinkSets m_links;
    std::set<uint32_t> m_outside;
    std::vector<ObjectId> m_moved; ///< objects whose all-time box may have grown
    std::map<Id, CellBox> m_way_boxes;
};

} // namespace osmdex
