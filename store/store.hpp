#pragma once

#include "osm/dataset.hpp"
#include "store/records.hpp"

namespace osmdex {

/// A store's folder: a small manifest, which gives the format version and names the data file. Replacing the
/// manifest replaces the whole store in one step.
class StoreFolder {
public:
    /// Refuses a format that it does not know, and a second writer, without touching anything.
    StoreFolder(Path path, Access access);

    const Path& path() const { return m_path; }

    Path manifest() const { return m_path / "osmdex-store.json"; }

    /// Nothing if the folder holds no store.
    std::optional<Path> data_file() const;

    /// A name for a new data file.
    Path new_data_file() const;

    /// Makes `file` the store, and removes any other.
    void adopt(const Path& file) const;

    /// Removes the data files that the manifest does not name.
    void remove_leftovers() const;

private:
    Path m_path;
    std::optional<File> m_writer_lock;
};

/// An open store. One process may write to it, while any number on the same host read.
class Store {
public:
    Store(const Path& folder, Access access);

    const Database& database() const { return m_database; }
    const StoreFolder& folder() const { return m_folder; }
    const Path& path() const { return m_folder.path(); }

    /// Runs `change` in a transaction of its own, and commits it.
    void write(const std::function<void(Transaction&)>& change) const;

private:
    StoreFolder m_folder;
    Database m_database;
};

constexpr Table table_of(Type type) {
    return static_cast<Table>(type);
}

/// A store as it stands at one moment, whatever is written later. Threads may share one.
class Snapshot : public Transaction, public Dataset {
public:
    explicit Snapshot(const Store& store)
        : Transaction(store.database(), Access::read), m_state(StoreState::read(*this)) {}

    const StoreState& state() const { return m_state; }

    std::optional<Id> find_block(Type type, Id from) const override;
    std::string block_bytes(Type type, Id last) const override;
    std::optional<std::vector<ObjectId>> entities_in(std::span<const Box> boxes) const override;
    uint64_t version_count(Type type) const override { return m_state.versions.at(static_cast<size_t>(type)); }

private:
    StoreState m_state;
};

} // namespace osmdex
