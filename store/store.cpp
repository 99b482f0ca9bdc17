#include "store/store.hpp"

#include "store/indexes.hpp"
#include "store/migration.hpp"
#include "store/packing.hpp"
#include "store/reader_list.hpp"

namespace osmdex {

Store::Store(const Path& folder, Access access) : m_access(access), m_folder(folder, access) {
    if (access == Access::write) {
        migrate(m_folder);
        // A writer that was killed may have left files. A transaction that is dropped removes the database's own.
        const Transaction dropped(m_database, Access::write);
        m_folder.remove_leftovers();
    }
    find_head();
}

Path Store::find_head() const {
    const StoreFolder::Manifest manifest = m_folder.manifest();
    if (manifest.format != StoreFolder::current_format) {
        fail("the store in {0} has format version {1}, of an earlier osmdex; to bring it up to date, stop that "
             "osmdex and run `osmdex store migrate --store {0}`",
             path().string(), manifest.format);
    }
    return manifest.data;
}

Snapshot::Snapshot(const Store& store)
    : Transaction(store.m_database, Access::read),
      Dataset(store.m_access == Access::read ? memory_budget().block_cache() : memory_budget().block_cache_of_update()),
      m_state(StoreState::read(*this)) {
    if (store.m_access == Access::read) {
        m_announcement = announce_reader(store.path());
    }
}

Snapshot::Snapshot(const Store& store, Transaction& pending)
    : Transaction(store.m_database, pending.layers_so_far()), Dataset(memory_budget().block_cache_of_update()),
      m_state(StoreState::read(*this)) {}

std::optional<Id> Snapshot::find_block(Type type, Id from) const {
    const auto key = seek_key(table_of(type), number_key(from));
    return key ? std::optional(key_number(*key)) : std::nullopt;
}

std::string Snapshot::block_bytes(Type type, Id last) const {
    return decompress(get(table_of(type), number_key(last)).value_or(""));
}

size_t Snapshot::blocks_per_job(Type type) const {
    return Dataset::blocks_per_job(type) * (type == Type::node ? 8 : 4); // its blocks are that much smaller
}

std::optional<std::vector<ObjectId>> Snapshot::entities_in(std::span<const Box> boxes) const {
    return find_entities(*this, boxes);
}

} // namespace osmdex
