#include "store/folder.hpp"

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/units.hpp"

#include <fcntl.h>
#include <random>
#include <set>
#include <sys/file.h>
#include <unistd.h>

namespace osmdex {
namespace {

constexpr std::string_view data_prefix = "osmdex-data-";

/// A file with this ending stands beside a database until it has become the store.
constexpr std::string_view unfinished_ending = "-unfinished";

/// The name of the database that a file belongs to; empty for any other file.
std::string database_of(const Path& file) {
    const std::string whole = file.filename();
    const std::string name = whole.substr(whole.starts_with('.') ? 1 : 0); // a draft is hidden
    constexpr size_t random_digits = 8;
    return name.starts_with(data_prefix) ? name.substr(0, data_prefix.size() + random_digits) : "";
}

bool is_mark(const Path& file) {
    return file.string().ends_with(unfinished_ending);
}

struct Databases {
    std::set<std::string> all;
    std::set<std::string> unfinished;

    explicit Databases(const Path& folder) {
        std::error_code no_folder;
        for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
            if (const std::string name = database_of(entry.path()); !name.empty()) {
                all.insert(name);
                if (is_mark(entry.path())) {
                    unfinished.insert(name);
                }
            }
        }
    }
};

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

bool StoreFolder::has_store() const {
    if (std::filesystem::exists(manifest_file())) {
        return true;
    }
    const Databases found(m_path);
    return found.all != found.unfinished;
}

std::optional<StoreFolder::Manifest> StoreFolder::read_manifest() const {
    if (!std::filesystem::exists(manifest_file())) {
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
        fail_as_damaged(manifest_file(), "is missing, or does not give a format and name the data");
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
    output.file().take_access_from(head);
    output.file().sync();
    output.commit();
    m_writer_lock->sync();
    remove_leftovers();
}

void StoreFolder::remove_leftovers() const {
    const auto manifest = read_manifest();
    const std::string current = manifest ? database_of(manifest->data) : "";
    const Databases found(m_path);
    // Without a sound manifest, any finished database may be the store.
    std::set<std::string> unwanted = found.all.contains(current) ? found.all : found.unfinished;
    unwanted.erase(current);
    remove_files(m_path, [&](const Path& file) { return !is_mark(file) && unwanted.contains(database_of(file)); });
    remove_files(m_path, [](const Path& file) { return is_mark(file) && !database_of(file).empty(); });
}

NewDatabase::NewDatabase(const StoreFolder& folder, const Path& model)
    : m_folder(folder), m_head(folder.path() / fmt::format("{}{:08x}", data_prefix, std::random_device()())) {
    m_folder.remove_leftovers();
    const File mark(m_head.string().append(unfinished_ending), O_WRONLY | O_CREAT);
    Database::create(m_head);
    File(m_head, O_RDONLY)
        .take_access_from(std::filesystem::exists(folder.manifest_file()) ? folder.manifest_file() : model);
}

NewDatabase::~NewDatabase() {
    try {
        m_folder.remove_leftovers();
    } catch (const std::exception& error) {
        log::debug("the next writer will remove the unfinished store: {}", error.what());
    }
}

} // namespace osmdex
