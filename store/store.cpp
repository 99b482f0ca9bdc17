#include "store/store.hpp"

#include "base/output_file.hpp"
#include "base/varint.hpp"
#include "osm/block.hpp"
#include "store/indexes.hpp"

#include <fcntl.h>
#include <random>
#include <sys/file.h>

namespace osmdex {
namespace {

constexpr int format_version = 1;
constexpr std::string_view data_prefix = "osmdex-data-";

Path existing_data_file(const StoreFolder& folder) {
    const auto file = folder.data_file();
    if (!file) {
        fail("there is no store in {}; make one with `osmdex import FILE --store {}`", folder.path().string(),
             folder.path().string());
    }
    return *file;
}

} // namespace

StoreFolder::StoreFolder(Path path, Access access) : m_path(std::move(path)) {
    data_file(); // checks the format
    if (access == Access::write && std::filesystem::exists(m_path)) {
        // The lock is on the folder itself, so it needs no file and ends with the process.
        m_writer_lock.emplace(m_path, O_RDONLY | O_DIRECTORY);
        if (flock(m_writer_lock->descriptor(), LOCK_EX | LOCK_NB) != 0) {
            fail("another osmdex is writing to the store in {}; only one may at a time, so stop it or wait for it",
                 m_path.string());
        }
    }
}

std::optional<Path> StoreFolder::data_file() const {
    const Path path = manifest();
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    const Json content = parse_json(read_text_file(path), path.string());
    if (json_at(content, "/format") != format_version || !json_at(content, "/data").is_string()) {
        fail("the store in {} has format version {}, and this osmdex knows version {}; use a newer osmdex",
             m_path.string(), json_at(content, "/format").dump(), format_version);
    }
    return m_path / Path(content["data"].get<std::string>()).filename();
}

Path StoreFolder::new_data_file() const {
    return m_path / fmt::format("{}{:08x}.mdb", data_prefix, std::random_device()());
}

void StoreFolder::adopt(const Path& file) const {
    OutputFile output(manifest(), OutputFile::Existing::overwrite);
    output.write(Json{{"format", format_version}, {"data", file.filename()}}.dump() + "\n");
    output.file().sync();
    output.commit();
    m_writer_lock->sync();
    remove_leftovers();
}

void StoreFolder::remove_leftovers() const {
    const std::string current = data_file().value_or("none").filename();
    for (const auto& entry : std::filesystem::directory_iterator(m_path)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(data_prefix) && !name.starts_with(current)) {
            std::filesystem::remove(entry.path());
        }
    }
}

Store::Store(const Path& folder, Access access)
    : m_folder(folder, access),
      m_database(existing_data_file(m_folder), access == Access::read ? Database::Mode::read : Database::Mode::write) {}

void Store::write(const std::function<void(Transaction&)>& change) const {
    Transaction transaction(m_database, Access::write);
    change(transaction);
    transaction.commit();
}

std::optional<Id> Snapshot::find_block(Type type, Id from) const {
    const auto entry = seek(table_of(type), number_key(from));
    return entry ? std::optional(key_number(entry->key)) : std::nullopt;
}

std::string Snapshot::block_bytes(Type type, Id last) const {
    return decompress(get(table_of(type), number_key(last)).value_or(""));
}

std::optional<std::vector<ObjectId>> Snapshot::entities_in(std::span<const Box> boxes) const {
    return find_entities(*this, boxes);
}

} // namespace osmdex
