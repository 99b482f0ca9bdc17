#pragma once

#include "osm/dataset.hpp"
#include "store/folder.hpp"
#include "store/records.hpp"

namespace osmdex {

/// An open store. One process may write to it, while any number on the same host read.
class Store {
public:
    /// A writer migrates a store of an older format, and a reader refuses it.
    Store(const Path& folder, Access access);

    const StoreFolder& folder() const { return m_folder; }
    const Path& path() const { return m_folder.path(); }

    /// Runs `change` in a transaction of its own, and commits it.
    void write(const std::function<void(Transaction&)>& change) const { run_transaction(m_database, change); }

private:
    friend class Snapshot;

    Path find_head() const;

    Access m_access;
    StoreFolder m_folder;
    Database m_database{[this] { return find_head(); }};
};

constexpr Table table_of(Type type) {
    return static_cast<Table>(type);
}

/// A store as it stands at one moment, whatever is written later. Threads may share one.
class Snapshot : public Transaction, public Dataset {
public:
    explicit Snapshot(const Store& store);
    /// The store as it would be if `pending` were committed now.
    Snapshot(const Store& store, Transaction& pending);

    const StoreState& state() const { return m_state; }

    std::optional<Id> find_block(Type type, Id from) const override;
    std::string block_bytes(Type type, Id last) const override;
    size_t blocks_per_job(Type type) const override;
    std::optional<std::vector<ObjectId>> entities_in(std::span<const Box> boxes) const override;
    uint64_t version_count(Type type) const override { return m_state.versions.at(static_cast<size_t>(type)); }

private:
    StoreState m_state;
    std::optional<File> m_announcement;
};

} // namespace osmdex
