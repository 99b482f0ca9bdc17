#include "store/database.hpp"

#include "base/varint.hpp"

#include <boost/endian/conversion.hpp>
#include <lmdb.h>
#include <map>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

namespace osmdex {
namespace {

constexpr std::array table_names{"nodes",         "ways",       "relations", "node_ways", "node_relations",
                                 "way_relations", "changesets", "cells",     "commits",   "records"};

constexpr uint64_t sign_bit = uint64_t{1} << 63U;

MDB_val as_value(std::string_view bytes) {
    return {bytes.size(), const_cast<char*>(bytes.data())};
}

std::string_view as_bytes(const MDB_val& value) {
    return {static_cast<const char*>(value.mv_data), value.mv_size};
}

/// Address space to set aside; it costs no memory or disk. The file cannot outgrow it while it is open.
uint64_t map_size(uint64_t file_size) {
    constexpr uint64_t room_to_grow = uint64_t{512} << 30U;
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    return file_size + std::min<uint64_t>(room_to_grow, limit.rlim_cur / 4);
}

} // namespace

// LMDB's locks belong to the process, so closing a second environment on one file would drop those of the first. All
// who open a file therefore share one environment, and the last of them closes it.
Database::Database(const Path& file, Mode mode) : m_file(file) {
    struct Shared {
        Environment environment;
        size_t users = 0;
    };
    static std::mutex mutex;
    static std::map<Path, Shared> shared;
    const Path name = std::filesystem::weakly_canonical(file);
    std::unique_lock lock(mutex);
    Shared& entry = shared.contains(name) ? shared.at(name) : shared.emplace(name, Shared{open(mode)}).first->second;
    ++entry.users;
    lock.unlock();
    m_environment.reset(&entry.environment, [name](const Environment* environment) {
        const std::scoped_lock closing(mutex);
        if (--shared.at(name).users == 0) {
            mdb_env_close(environment->handle);
            shared.erase(name);
        }
    });
}

Database::Environment Database::open(Mode mode) const {
    constexpr unsigned most_readers = 1024;
    const bool is_new = mode == Mode::create;
    // A reader opens the file for writing too if it may, since a writer of this process may come to share it.
    const bool is_read_only = mode == Mode::read && access(m_file.c_str(), W_OK) != 0;
    Environment environment;
    check(mdb_env_create(&environment.handle));
    std::unique_ptr<MDB_env, decltype(&mdb_env_close)> handle(environment.handle, mdb_env_close);
    check(mdb_env_set_maxdbs(handle.get(), table_names.size()));
    check(mdb_env_set_maxreaders(handle.get(), most_readers));
    check(mdb_env_set_mapsize(handle.get(), map_size(is_new ? 0 : file_size())));
    const unsigned flags = MDB_NOSUBDIR | MDB_NOTLS | (is_read_only ? MDB_RDONLY : 0) | (is_new ? MDB_NOSYNC : 0);
    check(mdb_env_open(handle.get(), m_file.c_str(), flags, 0666));

    // LMDB reads through a memory map, where a page past the end of the file would end the process.
    MDB_envinfo info{};
    MDB_stat statistics{};
    check(mdb_env_info(handle.get(), &info));
    check(mdb_env_stat(handle.get(), &statistics));
    if (file_size() < (info.me_last_pgno + 1) * statistics.ms_psize / 2) {
        fail("{} is truncated; restore the store from a backup or import again", m_file.string());
    }

    MDB_txn* begun = nullptr;
    check(mdb_txn_begin(handle.get(), nullptr, is_new ? 0 : MDB_RDONLY, &begun));
    std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> opening(begun, mdb_txn_abort);
    for (size_t i = 0; i < table_names.size(); ++i) {
        check(mdb_dbi_open(begun, table_names.at(i), is_new ? MDB_CREATE : 0, &environment.tables.at(i)));
    }
    check(mdb_txn_commit(opening.release()));
    environment.handle = handle.release();
    return environment;
}

void Database::check(int code) const {
    if (code == MDB_SUCCESS) {
        return;
    }
    const std::string folder = m_file.parent_path();
    // LMDB reports a short write, which is how a disk fills up, as EIO.
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO) {
        fail("cannot write to the store in {}: {}; the disk may be full. What was committed is whole, so make room "
             "and run again",
             folder, mdb_strerror(code));
    }
    if (code == MDB_MAP_FULL || code == MDB_MAP_RESIZED) {
        fail("the store in {} has outgrown the address space set aside when it was opened; run again", folder);
    }
    fail("cannot use the store in {}: {}", folder, mdb_strerror(code));
}

void Database::sync() const {
    check(mdb_env_sync(m_environment->handle, 1));
    check(mdb_env_set_flags(m_environment->handle, MDB_NOSYNC, 0));
}

uint64_t Database::file_size() const {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(m_file, error);
    if (error) {
        fail("cannot read {}: {}", m_file.string(), error.message());
    }
    return size;
}

Transaction::Transaction(const Database& database, Access access) : m_database(database) {
    if (access == Access::write) {
        // A reader that was killed would keep old pages from being used again.
        m_database.check(mdb_reader_check(database.m_environment->handle, nullptr));
    }
    m_database.check(
        mdb_txn_begin(database.m_environment->handle, nullptr, access == Access::read ? MDB_RDONLY : 0, &m_handle));
}

Transaction::~Transaction() {
    mdb_txn_abort(m_handle);
}

std::optional<Transaction::Entry> Transaction::move_cursor(Table table, std::string_view key, int operation) const {
    const std::scoped_lock lock(m_mutex);
    MDB_cursor* cursor = nullptr;
    m_database.check(
        mdb_cursor_open(m_handle, m_database.m_environment->tables.at(static_cast<size_t>(table)), &cursor));
    MDB_val found_key = as_value(key);
    MDB_val value{};
    const int code = mdb_cursor_get(cursor, &found_key, &value, static_cast<MDB_cursor_op>(operation));
    mdb_cursor_close(cursor);
    if (code == MDB_NOTFOUND) {
        return std::nullopt;
    }
    m_database.check(code);
    return Entry{as_bytes(found_key), as_bytes(value)};
}

std::optional<std::string_view> Transaction::get(Table table, std::string_view key) const {
    const auto entry = move_cursor(table, key, MDB_SET_KEY);
    return entry ? std::optional(entry->value) : std::nullopt;
}

std::optional<Transaction::Entry> Transaction::seek(Table table, std::string_view key) const {
    return move_cursor(table, key, MDB_SET_RANGE);
}

std::optional<Transaction::Entry> Transaction::last(Table table) const {
    return move_cursor(table, {}, MDB_LAST);
}

void Transaction::store(Table table, std::string_view key, std::string_view value, unsigned flags) {
    MDB_val stored_key = as_value(key);
    MDB_val stored_value = as_value(value);
    m_database.check(mdb_put(m_handle, m_database.m_environment->tables.at(static_cast<size_t>(table)), &stored_key,
                             &stored_value, flags));
}

void Transaction::put(Table table, std::string_view key, std::string_view value) {
    store(table, key, value, 0);
}

void Transaction::append(Table table, std::string_view key, std::string_view value) {
    store(table, key, value, MDB_APPEND);
}

void Transaction::erase(Table table, std::string_view key) {
    MDB_val stored_key = as_value(key);
    const int code =
        mdb_del(m_handle, m_database.m_environment->tables.at(static_cast<size_t>(table)), &stored_key, nullptr);
    m_database.check(code == MDB_NOTFOUND ? MDB_SUCCESS : code);
}

void Transaction::commit() {
    m_database.check(mdb_txn_commit(std::exchange(m_handle, nullptr)));
}

std::string number_key(int64_t number) {
    std::string key(sizeof(number), '\0');
    boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(key.data()),
                                 static_cast<uint64_t>(number) ^ sign_bit);
    return key;
}

int64_t key_number(std::string_view key) {
    if (key.size() < sizeof(int64_t)) {
        VarintReader::damaged();
    }
    return static_cast<int64_t>(boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data())) ^
                                sign_bit);
}

std::string compress(std::string_view bytes) {
    thread_local const auto context = [] {
        std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> made(ZSTD_createCCtx(), ZSTD_freeCCtx);
        ZSTD_CCtx_setParameter(made.get(), ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(made.get(), ZSTD_c_checksumFlag, 1); // LMDB has no checksums of its own
        return made;
    }();
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    packed.resize(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size()));
    return packed;
}

std::string decompress(std::string_view packed) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    constexpr uint64_t largest = uint64_t{1} << 31U;
    const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size > largest) { // as are the codes for an unknown size and an error
        VarintReader::damaged();
    }
    std::string bytes(size, '\0');
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size()) != size) {
        VarintReader::damaged();
    }
    return bytes;
}

} // namespace osmdex
