#include "store/format_1.hpp"

#include "base/stop.hpp"

#include <csignal>
#include <fcntl.h>
#include <lmdb.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

namespace osmdex {
namespace {

/// Format 1 knew no sources, and had one place in one feed for all its data.
StoreState with_one_source(Json state) {
    Source source{.name = "data",
                  .file_time = state.at("base_time"),
                  .time = state.at("data_time"),
                  .feed_url = state.at("feed_url"),
                  .sequence = state.at("sequence"),
                  .sequence_time = state.at("sequence_time")};
    source.is_file_time_exact = source.file_time == source.sequence_time;
    state["sources"] = Json::array({source});
    state["next_source_number"] = 1;
    return state;
}

} // namespace

namespace {

constexpr std::array table_names{"nodes",         "ways",       "relations", "node_ways", "node_relations",
                                 "way_relations", "changesets", "cells",     "commits",   "records"};

std::string table_name(Type type) {
    return table_names.at(static_cast<size_t>(type));
}

std::string_view as_bytes(const MDB_val& value) {
    return {static_cast<const char*>(value.mv_data), value.mv_size};
}

/// Runs `work` in a process of its own, and tells whether that ended in a fault. What it throws does not count.
bool crashes(const std::function<void()>& work) {
    const pid_t child = fork();
    if (child == 0) {
        for (const int fault : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) {
            std::ignore = std::signal(fault, [](int) { _exit(EXIT_FAILURE); });
        }
        close(STDERR_FILENO);
        try {
            work();
        } catch (...) {
            _exit(EXIT_SUCCESS);
        }
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
        if (stop_requested()) {
            kill(child, SIGKILL);
        }
    }
    return WIFEXITED(status) && WEXITSTATUS(status) != EXIT_SUCCESS;
}

} // namespace

Format1Store::Format1Store(Path file)
    : m_file(std::move(file)), m_environment(nullptr, mdb_env_close), m_transaction(nullptr, mdb_txn_abort) {
    // LMDB trusts its file, and reads it through a memory map. So damage would end the process that meets it first.
    const auto read_all = [&] {
        open();
        for (const char* table : {"nodes", "ways", "relations", "changesets", "commits", "records"}) {
            for_each(table, [](std::string_view, std::string_view value) { checksum_of(value); });
        }
    };
    if (crashes(read_all)) {
        fail_as_damaged(m_file, "is cut short, or has a broken page");
    }
    throw_if_stopped();
    open();
}

void Format1Store::open() {
    const uint64_t file_size = File(m_file, O_RDONLY).size();
    MDB_env* environment = nullptr;
    check(mdb_env_create(&environment));
    m_environment.reset(environment);
    check(mdb_env_set_maxdbs(environment, table_names.size()));
    check(mdb_env_set_mapsize(environment, file_size));
    check(mdb_env_open(environment, m_file.c_str(), MDB_NOSUBDIR | MDB_RDONLY | MDB_NOLOCK | MDB_NOTLS, 0));

    MDB_txn* transaction = nullptr;
    check(mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction));
    m_transaction.reset(transaction);
    for (const char* name : table_names) {
        MDB_stat pages{};
        check(mdb_dbi_open(transaction, name, 0, &m_tables[name]));
        check(mdb_stat(transaction, m_tables[name], &pages));
        m_bytes_in_use += (pages.ms_branch_pages + pages.ms_leaf_pages + pages.ms_overflow_pages) * pages.ms_psize;
    }
    const auto state = seek("records", "state");
    if (!state || state->first != "state") {
        fail_as_damaged(m_file, "does not say where the store stands");
    }
    m_state = with_one_source(parse_json(state->second, m_file.string()));
}

void Format1Store::check(int code) const {
    if (code != MDB_SUCCESS) {
        fail_as_damaged(m_file, fmt::format("cannot be read ({})", mdb_strerror(code)));
    }
}

std::optional<Format1Store::Entry> Format1Store::seek(const std::string& table, std::string_view key) const {
    const std::scoped_lock lock(m_mutex);
    MDB_cursor* cursor = nullptr;
    check(mdb_cursor_open(m_transaction.get(), m_tables.at(table), &cursor));
    MDB_val found_key{key.size(), const_cast<char*>(key.data())};
    MDB_val value{};
    const int code = mdb_cursor_get(cursor, &found_key, &value, MDB_SET_RANGE);
    mdb_cursor_close(cursor);
    if (code == MDB_NOTFOUND) {
        return std::nullopt;
    }
    check(code);
    if (as_bytes(found_key) < key) {
        fail_as_damaged(m_file, "has keys out of order");
    }
    return Entry{as_bytes(found_key), as_bytes(value)};
}

void Format1Store::for_each(const std::string& table,
                            const std::function<void(std::string_view key, std::string_view value)>& visit) const {
    std::string next(1, '\0'); // LMDB has no empty key
    while (const auto entry = seek(table, next)) {
        throw_if_stopped();
        visit(entry->first, entry->second);
        next.assign(entry->first).push_back('\0');
    }
}

std::string Format1Store::unpack(std::string_view packed) const {
    constexpr uint64_t largest = uint64_t{1} << 31U; // below the codes for an unknown size and for an error
    const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    std::string bytes(size <= largest ? size : 0, '\0');
    if (size > largest || ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) != size) {
        fail_as_damaged(m_file, "has a block that cannot be unpacked");
    }
    return bytes;
}

std::optional<Id> Format1Store::find_block(Type type, Id from) const {
    const auto entry = seek(table_name(type), number_key(from));
    return entry ? std::optional(key_number(entry->first)) : std::nullopt;
}

std::string Format1Store::block_bytes(Type type, Id last) const {
    return unpack(seek(table_name(type), number_key(last)).value_or(Entry()).second);
}

} // namespace osmdex
