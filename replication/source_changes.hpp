#pragma once

#include "input/sorted_input.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Adds, refreshes and drops a store's sources, within one transaction.
class SourceChanges {
public:
    /// `force` lets through what is probably a mistake.
    SourceChanges(const Store& store, Transaction& transaction, bool force)
        : m_store(store), m_transaction(transaction), m_force(force) {}

    // `file` is one file. Without a `name`, a new source is named after it, and one to refresh is found by its objects.

    void add(const SortedInput& file, const std::string& name);
    void refresh(const SortedInput& file, const std::string& name);
    void drop(const std::string& name);

    /// A line about each change, to be shown once the transaction is committed.
    const std::vector<std::string>& report() const { return m_report; }

private:
    /// Returns whether the file takes the past from a store that has all of it, which must be forced.
    bool require_history(const SortedInput& file, const Source& fresh) const;
    void require_room_in_region(const SortedInput& file) const;
    Source source_of(const SortedInput& file) const;
    void change_state(const std::function<void(StoreState&)>& change) const;

    const Store& m_store;
    Transaction& m_transaction;
    bool m_force;
    std::vector<std::string> m_report;
};

} // namespace osmdex
