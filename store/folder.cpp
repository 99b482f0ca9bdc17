#include "store/folder.hpp"

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/units.hpp"

#include <fcntl.h>
#include <random>
#include <sys/file.h>

namespace osmdex {
namespace {

constexpr std::string_view data_prefix = "osmdex-data-";

/// Whether a file's name begins with `prefix`, or would once it is no longer a hidden draft.
bool is_named(const Path& file, std::string_view prefix) {
    const std::string name = file.filename();
    return std::string_view(name).substr(name.starts_with('.') ? 1 : 0).starts_with(prefix);
}

} // namespace

StoreFolder::StoreFolder(Path path, Access access) : m_path(std::move(path)) {
    if (std::error_code error; !std::filesystem::exists(manifest_file(), error) && error) {
        fail("cannot look into {}: {}; check its permissions", m_path.string(), error.message());
    }
    read_manifest(); // checks the format
    if (access == Access::write && std::filesystem::exists(m_path)) {
        if (::access(m_path.c_str(), W_OK) != 0) {
            fail("cannot write to the store in {}: {}; run this as its owner", m_path.string(), system_reason());
        }
        // The lock is on the folder itself, so it needs no file and ends with the process.
        m_writer_lock.emplace(m_path, O_RDONLY | O_DIRECTORY);
        if (flock(m_writer_lock->descriptor(), LOCK_EX | LOCK_NB) != 0) {
            fail("another osmdex is writing to the store in {}; only one may at a time, so stop it or wait for it",
                 m_path.string());
        }
    }
}

std::optional<StoreFolder::Manifest> StoreFolder::read_manifest() const {
    if (!has_store()) {
        return std::nullopt;
    }
    const Json content = Json::parse(File(manifest_file(), O_RDONLY).read_all(), nullptr, /*allow_exceptions=*/false);
    const Json& format = json_at(content, "/format");
    const Json& data = json_at(content, "/data");
    if (format.is_number_integer() && format > current_format) {
        fail("the store in {} has format version {}, and this osmdex knows version {}; use a newer osmdex",
             m_path.string(), format.dump(), current_format);
    }
    if (!format.is_number_integer() || format < 1 || !data.is_string()) {
        return std::nullopt;
    }
    return Manifest{format, m_path / Path(data.get<std::string>()).filename()};
}

StoreFolder::Manifest StoreFolder::manifest() const {
    if (!has_store()) {
        fail("there is no store in {0}; make one with `osmdex import FILE --store {0}`", m_path.string());
    }
    const auto found = read_manifest();
    if (!found) {
        fail_as_damaged(manifest_file(), "does not give a format and name the data");
    }
    return *found;
}

void StoreFolder::require_room(uint64_t bytes, std::string_view purpose) const {
    if (const uint64_t available = std::filesystem::space(m_path).available; available < bytes) {
        fail<Refusal>("{} the store in {} needs {} of free space, and the disk has {}; make room, and run again",
                      purpose, m_path.string(), format_size(bytes), format_size(available));
    }
}

void StoreFolder::adopt(const Path& head) const {
    OutputFile output(manifest_file(), OutputFile::Existing::overwrite);
    output.write(Json{{"format", current_format}, {"data", head.filename()}}.dump() + "\n");
    output.file().sync();
    output.commit();
    m_writer_lock->sync();
    remove_leftovers();
}

void StoreFolder::remove_leftovers() const {
    const auto current = read_manifest();
    if (has_store() && !(current && std::filesystem::is_regular_file(current->data))) {
        return; // the manifest is damaged, so any of the files may be the store
    }
    remove_files(m_path, [&](const Path& file) {
        return is_named(file, data_prefix) && !(current && is_named(file, current->data.filename().string()));
    });
}

NewDatabase::NewDatabase(const StoreFolder& folder)
    : m_folder(folder), m_head(folder.path() / fmt::format("{}{:08x}", data_prefix, std::random_device()())) {
    m_folder.remove_leftovers();
    Database::create(m_head);
    File(m_head, O_RDONLY).take_access_from(folder.manifest_file());
}

NewDatabase::~NewDatabase() {
    try {
        m_folder.remove_leftovers();
    } catch (const std::exception& error) {
        log::debug("the next writer will remove the unfinished store: {}", error.what());
    }
}

} // namespace osmdex
