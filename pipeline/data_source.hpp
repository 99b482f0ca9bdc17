#pragma once

#include "history/history.hpp"
#include "input/sorted_input.hpp"
#include "pipeline/cluster_choices.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Where a job reads: the files if there are any, or else the store if there is one, or else the cluster.
struct DataSource {
    std::vector<std::string> files = {};
    std::string store = {};
    ClusterChoices cluster = {};

    bool is_local() const { return !files.empty() || !store.empty(); }
    std::shared_ptr<const History> history() const;
};

/// The files or the store of a DataSource, opened.
class LocalData {
public:
    explicit LocalData(const DataSource& source);

    const Dataset& objects() const { return m_snapshot ? static_cast<const Dataset&>(*m_snapshot) : *m_files; }
    /// Null for files.
    const Snapshot* store() const { return m_snapshot ? &*m_snapshot : nullptr; }

    /// Those that a store remembers, or the defaults.
    DocumentOptions document_options() const;
    Coverage coverage() const;

private:
    std::optional<SortedInput> m_files;
    std::optional<Store> m_store;
    std::optional<Snapshot> m_snapshot;
};

} // namespace osmdex
