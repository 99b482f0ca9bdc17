#pragma once

#include "store/database/database.hpp"

#include <map>

namespace osmdex {

/// The store's tables. docs/architecture.md describes each. A table's number is the first byte of its keys, and so
/// part of the format. One that has no keys takes no room, so a new one needs no migration.
enum class Table : char {
    nodes = 0,
    ways = 1,
    relations = 2,
    node_ways = 10,
    node_relations = 11,
    way_relations = 12,
    relation_relations = 13,
    cells = 20,
    untagged_cells = 21,
    place_cells = 22,
    changesets = 30,
    outside_changesets = 31,
    holdings = 40,
    commits = 100,
    records = 101,
};

enum class Access { read, write };

/// Takes entries in the order of their tables and keys, from one thread at a time.
using AppendEntry = std::function<void(Table table, std::string_view key, std::string_view value)>;

/// A consistent view of a database's tables. Threads may share one that reads. One that writes belongs to its thread,
/// waits for any other writer, and is dropped whole unless committed.
class Transaction {
public:
    struct Entry {
        std::string key;
        std::string value;
    };

    Transaction(const Database& database, Access access);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    std::optional<std::string> get(Table table, std::string_view key) const;
    /// The first entry whose key is not below `key`.
    std::optional<Entry> seek(Table table, std::string_view key) const;
    /// The same without reading the value.
    std::optional<std::string> seek_key(Table table, std::string_view key) const;
    std::optional<std::string> last_key(Table table) const;

    /// Of the files that it reads.
    uint64_t size_on_disk() const;
    /// Reads every byte of those files, and throws if one is damaged.
    void check_files() const;
    /// Passes on the entries of all tables from `first` on. They must have no changes in this transaction.
    void copy_tables(Table first, const AppendEntry& append) const;

    void put(Table table, std::string_view key, std::string_view value);
    void erase(Table table, std::string_view key);
    /// Replaces the content of all tables with what `fill` appends.
    void replace_all(const std::function<void(const AppendEntry&)>& fill);
    void commit();

    /// All that it sees, with its own changes so far.
    Layers layers_so_far();

protected:
    /// One that reads these layers.
    Transaction(const Database& database, Layers layers) : m_database(database), m_layers(std::move(layers)) {}

private:
    enum class Wanted { key, key_and_value };

    std::optional<Entry> find_from(Table table, std::string_view key, Wanted wanted) const;
    void change(std::string key, std::optional<std::string> value);
    void write_changes();

    const Database& m_database;
    std::unique_lock<std::mutex> m_uncommitted; ///< held by a writer until it has committed
    Layers m_layers;
    size_t m_unpublished_layers = 0;
    /// What is yet to be written as a layer. No value stands for an erased key.
    std::map<std::string, std::optional<std::string>> m_changes;
    uint64_t m_changed_bytes = 0;
};

/// Runs `change` in a transaction of its own, and commits it.
void run_transaction(const Database& database, const std::function<void(Transaction&)>& change);

/// A key whose bytes sort as the number does.
std::string number_key(int64_t number);
int64_t key_number(std::string_view key);

} // namespace osmdex
