#pragma once

#include "store/transaction.hpp"

namespace osmdex {

/// A store's folder. A small manifest gives the format version and names the data, so replacing the manifest replaces
/// the whole store in one step.
class StoreFolder {
public:
    static constexpr int current_format = 2;

    struct Manifest {
        int format = current_format;
        Path data; ///< the head of the database; in format 1, the one data file
    };

    /// Refuses a format that it does not know, and a second writer, without touching anything.
    StoreFolder(Path path, Access access);

    const Path& path() const { return m_path; }
    Path manifest_file() const { return m_path / "osmdex-store.json"; }
    /// Also one whose manifest is lost.
    bool has_store() const;
    /// Throws if there is no store, or the manifest is damaged.
    Manifest manifest() const;

    // The rest is for a writer.

    /// Throws unless the disk has this much room for `purpose`, as in "compacting".
    void require_room(uint64_t bytes, std::string_view purpose) const;
    /// Makes the database with this head the store.
    void adopt(const Path& head) const;
    /// Removes the databases that were never finished, or that the manifest has replaced.
    void remove_leftovers() const;

private:
    /// Nothing if it is missing or damaged.
    std::optional<Manifest> read_manifest() const;

    Path m_path;
    std::optional<File> m_writer_lock;
};

/// An empty database beside the store, which stays whole until `publish`. Without that call its files are removed.
class NewDatabase {
public:
    /// It gets the permissions of the store that it replaces or, failing that, those of the file `model`.
    explicit NewDatabase(const StoreFolder& folder, const Path& model = {});
    NewDatabase(const NewDatabase&) = delete;
    NewDatabase& operator=(const NewDatabase&) = delete;
    ~NewDatabase();

    void write(const std::function<void(Transaction&)>& change) const { run_transaction(m_database, change); }
    void publish() const { m_folder.adopt(m_head); }

private:
    const StoreFolder& m_folder;
    Path m_head;
    Database m_database{[this] { return m_head; }};
};

} // namespace osmdex
