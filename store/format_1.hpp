#pragma once

#include "osm/dataset.hpp"
#include "store/records.hpp"

struct MDB_env; // NOLINT(readability-identifier-naming): LMDB's name
struct MDB_txn; // NOLINT(readability-identifier-naming): LMDB's name

namespace osmdex {

/// The data file of a store of format 1, for its migration. It is one LMDB file with named tables, whose blocks are
/// packed with zstd. No one may write to it meanwhile.
class Format1Store : public Dataset {
public:
    explicit Format1Store(Path file);

    const StoreState& state() const { return m_state; }
    /// Without the free pages, which may be most of the file.
    uint64_t bytes_in_use() const { return m_bytes_in_use; }

    void for_each(const std::string& table,
                  const std::function<void(std::string_view key, std::string_view value)>& visit) const;
    std::string unpack(std::string_view packed) const;

    std::optional<Id> find_block(Type type, Id from) const override;
    std::string block_bytes(Type type, Id last) const override;
    uint64_t version_count(Type type) const override { return m_state.versions.at(static_cast<size_t>(type)); }

private:
    using Entry = std::pair<std::string_view, std::string_view>;

    void open();
    void check(int code) const;
    /// The first entry whose key is not below `key`.
    std::optional<Entry> seek(const std::string& table, std::string_view key) const;

    Path m_file;
    std::unique_ptr<MDB_env, void (*)(MDB_env*)> m_environment;
    std::unique_ptr<MDB_txn, void (*)(MDB_txn*)> m_transaction;
    std::map<std::string, unsigned> m_tables;
    mutable std::mutex m_mutex;
    uint64_t m_bytes_in_use = 0;
    StoreState m_state;
};

} // namespace osmdex
