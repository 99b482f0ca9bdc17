#pragma once

#include "base/file.hpp"

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

struct MDB_env; // NOLINT(readability-identifier-naming): LMDB's name
struct MDB_txn; // NOLINT(readability-identifier-naming): LMDB's name

namespace osmdex {

/// The store's tables. docs/architecture.md describes each.
enum class Table {
    nodes,
    ways,
    relations,
    node_ways,
    node_relations,
    way_relations,
    changesets,
    cells,
    commits,
    records
};

enum class Access { read, write };

/// One LMDB file. A process may open it any number of times.
class Database {
public:
    enum class Mode {
        read,
        write,
        create, ///< a new file, which is not safe from crashes until `sync`
    };

    Database(const Path& file, Mode mode);

    void sync() const;
    uint64_t file_size() const;

private:
    friend class Transaction;

    /// Throws if `code` is an LMDB error.
    void check(int code) const;

    struct Environment {
        MDB_env* handle = nullptr;
        std::array<unsigned, static_cast<size_t>(Table::records) + 1> tables{};
    };

    /// Throws with the environment closed.
    Environment open(Mode mode) const;

    Path m_file;
    std::shared_ptr<const Environment> m_environment;
};

/// A consistent view of a database. Threads may share one that reads; one that writes belongs to its thread, waits
/// for any other writer, and is dropped whole unless committed.
class Transaction {

public:
    struct Entry {
        std::string_view key;
        std::string_view value;
    };

    Transaction(const Database& database, Access access);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    // What these return holds until the next write, or the end of the transaction.
    std::optional<std::string_view> get(Table table, std::string_view key) const;
    /// The first entry whose key is not below `key`.
    std::optional<Entry> seek(Table table, std::string_view key) const;
    std::optional<Entry> last(Table table) const;

    void put(Table table, std::string_view key, std::string_view value);
    /// For a key above all others. It fills pages to the brim.
    void append(Table table, std::string_view key, std::string_view value);
    void erase(Table table, std::string_view key);
    void commit();

private:
    std::optional<Entry> move_cursor(Table table, std::string_view key, int operation) const;
    void store(Table table, std::string_view key, std::string_view value, unsigned flags);

    const Database& m_database;
    MDB_txn* m_handle = nullptr;
    mutable std::mutex m_mutex;
};

/// A key whose bytes sort as the number does.
std::string number_key(int64_t number);
int64_t key_number(std::string_view key);

std::string compress(std::string_view bytes);
std::string decompress(std::string_view packed);

} // namespace osmdex
