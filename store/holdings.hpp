#pragma once

#include "store/links.hpp"
#include "store/store.hpp"

/// Neighbouring extracts overlap, and an extract's feed deletes what has merely left it. So a store of several sources
/// lists which of them *hold* each object, and an object is deleted only when the last of them lets go of it.
namespace osmdex {

/// The holdings of a snapshot, with changes that are yet to be written.
class Holdings {
public:
    explicit Holdings(const Snapshot& snapshot) : m_snapshot(snapshot) {}

    // Where the store lists no holdings, its one source holds whatever is asked about.

    bool holds(uint32_t source, ObjectId object);
    SourceNumbers holders_of(ObjectId object);

    void take_hold(uint32_t source, ObjectId object) { set(source, object, true); }
    void let_go(uint32_t source, ObjectId object) { set(source, object, false); }

    size_t changes() const { return m_changes.size(); }
    void write(Transaction& transaction) const;

private:
    void set(uint32_t source, ObjectId object, bool is_held);

    const Snapshot& m_snapshot;
    std::map<int64_t, LinkFinder> m_finders; ///< one for each source and type
    std::map<Link, bool> m_changes;
};

/// Appends the holdings of a source that holds all that exists in `data`.
void append_holdings(uint32_t source, const Dataset& data, const AppendEntry& append);

/// Shows `visit` what a source holds of one type, in the order of ids.
void for_each_holding(const Snapshot& snapshot, uint32_t source, Type type, const std::function<void(Id)>& visit);

} // namespace osmdex
