#include "replication/source_content.hpp"

#include "osm/id_map.hpp"
#include "store/editor.hpp"
#include "store/retention.hpp"

namespace osmdex {
namespace {

/// Whether a file has the version that the store has last, or both have the object as deleted.
bool agrees_with(const Object& last, const Object& in_file) {
    if (in_file.state == State::deleted || last.state == State::deleted) {
        return in_file.state == last.state && in_file.version <= last.version;
    }
    if (in_file.state == State::implied) {
        return last.visible() || in_file.location == last.location;
    }
    return (in_file.version == last.version || in_file.version == 0) && has_same_content(in_file, last);
}

class ContentReplacer {
public:
    ContentReplacer(const Store& store, Transaction& transaction, const Source& source, const NewContent& content)
        : m_store(store), m_transaction(transaction), m_source(source), m_content(content),
          m_before(store, transaction), m_holdings_before(m_before) {
        m_editor.emplace(store, transaction);
    }

    ContentCounts run() {
        if (m_content.objects != nullptr) {
            progress().begin("comparing", m_content.objects->total_versions());
            std::ranges::for_each(all_types, [&](Type type) { take_from_file(type); });
        }
        // Parents first, so that no commit on the way leaves one without its members.
        for (const Type type : {Type::relation, Type::way, Type::node}) {
            let_go_of_the_rest(type);
        }
        commit();
        progress().begin("");
        return m_counts;
    }

private:
    struct Comparison {
        explicit Comparison(const Snapshot* stored) : reader(*stored) {}

        ObjectReader reader;
        std::vector<Id> existing; ///< in the file
        ObjectBuffer differing;   ///< all versions of the file's objects whose state in the store differs
        uint64_t versions = 0;
    };

    void take_from_file(Type type) {
        const auto compare = [&](Comparison& job, std::span<const Object> objects) {
            job.reader.trim();
            job.versions += objects.size();
            for_each_object(objects, [&](Versions in_file) {
                const Object& latest = in_file.back();
                if (latest.state != State::deleted) {
                    job.existing.push_back(latest.id);
                }
                if (const Versions stored = job.reader.versions(latest.object_id());
                    stored.empty() || !agrees_with(stored.back(), latest)) {
                    std::ranges::for_each(in_file, [&](const Object& version) { job.differing.add(version); });
                }
            });
        };
        const auto write = [&](Comparison& job) {
            for (const Id id : job.existing) {
                m_editor->holdings.take_hold(m_source.number, {type, id});
                m_in_file[type].add(id, true);
            }
            for_each_object(job.differing.objects, [&](Versions in_file) { take(in_file); });
            job.existing.clear();
            job.differing.clear();
            progress().advance(std::exchange(job.versions, 0));
            commit_if_full();
        };
        scan<Comparison>(*m_content.objects, type, compare, write, &m_before);
    }

    bool has_other_holder(ObjectId object) {
        return std::ranges::any_of(m_holdings_before.holders_of(object),
                                   [&](uint32_t holder) { return holder != m_source.number; });
    }

    /// Adds what the store lacks of an object whose state in the file differs.
    void take(Versions in_file) {
        const Object& latest = in_file.back();
        const Versions stored = m_editor->versions(latest.object_id());
        const bool is_new = stored.empty() || stored.back().state == State::implied;
        if (!is_new && latest.id < 0 && stored.back().visible() && has_other_holder(latest.object_id())) {
            fail<Refusal>(
                "{} stands for another object in the store; files from an editor each count their new objects "
                "from -1, so save the edits as a change file, and apply that",
                to_string(latest.object_id()));
        }
        if (!is_new && latest.state == State::deleted && has_other_holder(latest.object_id())) {
            return;
        }
        if (is_new || latest.version > stored.back().version) {
            const uint32_t known_version = is_new ? 0 : stored.back().version;
            const Time covered_from = m_editor->state.covered_from;
            for (const Object& version : Horizon{covered_from > 0 ? covered_from : -1, 0}.kept(in_file)) {
                if (is_new || version.version > known_version) {
                    add(version, version.timestamp != 0 ? version.time : m_content.time);
                }
            }
        } else if (replaces_without_a_higher_number(latest, stored.back())) {
            Object version = latest;
            version.version = latest.version != 0 ? latest.version : stored.back().version;
            add(version, m_content.time);
        } else {
            return;
        }
        ++m_counts.changed;
    }

    bool replaces_without_a_higher_number(const Object& in_file, const Object& last) {
        if (is_local_edit(last) && in_file.timestamp != 0) {
            return false; // an edit of the user's own stays until the map has a later version
        }
        const bool is_shared = has_other_holder(last.object_id());
        if (last.visible() && (in_file.version == last.version || in_file.version == 0)) {
            // Some extracts cut ways and relations short at their border. A neighbour's fuller copy is the better one.
            return !is_shared ||
                   in_file.nodes.size() + in_file.members.size() >= last.nodes.size() + last.members.size();
        }
        // The file has an earlier version, or one that has been deleted since.
        note_if_later(last, last.visible() ? 0 : m_content.time);
        return last.visible() ? m_content.may_go_back && !is_shared
                              : m_content.may_go_back || !is_deletion_in_osm(last);
    }

    /// Notes a stored version that the file lacks, if it is from after `time`. One from after the source's own time
    /// says nothing about the file, as another source has brought it.
    void note_if_later(const Object& stored, Time time) {
        if (stored.time > time && stored.time <= m_source.time) {
            m_counts.later_in_store = stored.object_id();
        }
    }

    void add(Object version, Time time) {
        using Use = StoreEditor::ChangesetUse;
        const Versions stored = m_editor->versions(version.object_id());
        version.is_modified = false;
        version.time = std::max(static_cast<uint32_t>(time), stored.empty() ? 0 : stored.back().time);
        // A plain extract has only those edits of a changeset that nothing has replaced. That is worth having only for
        // a changeset that may still be open, and so go on in the feed.
        const bool may_be_open = version.timestamp >= m_content.time - longest_changeset;
        m_editor->add(version, m_content.is_history ? Use::keep : (may_be_open ? Use::keep_a_part : Use::forget));
    }

    void let_go_of_the_rest(Type type) {
        IdMap<bool>::Hint hint;
        m_in_file[type].finish();
        for_each_holding(m_before, m_source.number, type, [&](Id id) {
            ++m_counts.held_before;
            if (m_in_file[type].find(id, hint) == nullptr) {
                let_go({type, id});
                commit_if_full();
            }
        });
    }

    void let_go(ObjectId object) {
        const Versions stored = m_editor->versions(object);
        const bool exists = !stored.empty() && stored.back().state != State::deleted;
        if (exists && m_content.objects != nullptr && object.id < 0 && is_local_edit(stored.back())) {
            return; // the user made it, so no extract has it
        }
        ++m_counts.let_go;
        m_editor->holdings.let_go(m_source.number, object);
        if (!exists || has_other_holder(object)) {
            return;
        }
        note_if_later(stored.back(), m_content.time);
        Object deletion;
        deletion.type = object.type;
        deletion.id = object.id;
        deletion.state = State::deleted;
        deletion.version = stored.back().version; // as in an extract's feed, so that the same version may come back
        deletion.timestamp = static_cast<uint32_t>(std::max<Time>(m_content.time, 1));
        add(deletion, m_content.time);
        ++m_counts.deleted;
    }

    void commit() {
        m_editor->state.data_time = std::max(m_editor->state.data_time, m_content.time);
        m_editor->close_commit();
        m_editor->write(m_transaction);
    }

    void commit_if_full() {
        if (m_editor->is_full()) {
            commit();
            m_editor.emplace(m_store, m_transaction);
        }
    }

    const Store& m_store;
    Transaction& m_transaction;
    const Source& m_source;
    const NewContent& m_content;
    Snapshot m_before;
    Holdings m_holdings_before;
    std::optional<StoreEditor> m_editor;
    PerType<IdMap<bool>> m_in_file;
    ContentCounts m_counts;
};

} // namespace

ContentCounts replace_content(const Store& store, Transaction& transaction, const Source& source,
                              const NewContent& content) {
    return ContentReplacer(store, transaction, source, content).run();
}

} // namespace osmdex
