#include "base/error.hpp"
#include "base/output_file.hpp"
#include "changesets/destination.hpp"
#include "changesets/knowledge.hpp"

#include <array>
#include <atomic>
#include <fcntl.h>
#include <optional>
#include <unistd.h>

namespace osmdex {
namespace {

/// A backfill mostly meets the very files that it would write, and reading one costs far less than replacing it.
bool holds_exactly(const Path& path, std::string_view content) {
    if (std::error_code absent; std::filesystem::file_size(path, absent) != content.size()) {
        return false;
    }
    const File file(path, O_RDONLY);
    std::array<char, 65536> piece{};
    for (size_t size = 0; (size = file.read(piece.data(), piece.size())) > 0; content.remove_prefix(size)) {
        if (!content.starts_with(std::string_view(piece.data(), size))) {
            return false;
        }
    }
    return content.empty();
}

class FolderDestination : public Destination {
public:
    FolderDestination(Path folder, Durability durability) : m_folder(std::move(folder)), m_durability(durability) {
        make_folder(m_folder);
    }

    // A kill must leave no drafts to pile up, so the file is written without a name. Replacing one needs a name after
    // all, but always the same one, used under the lock.
    void put(const Publication& file) override {
        const Path path = m_folder / file.name();
        if (holds_exactly(path, file.content)) {
            return;
        }
        std::optional<File> nameless;
        if (const int descriptor = open(m_folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666); descriptor >= 0) {
            nameless.emplace(descriptor, path).write(file.content);
        }
        const auto link_as = [&](const Path& name) {
            return nameless && linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", nameless->descriptor()).c_str(),
                                      AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
        };

        if (link_as(path)) {
            return;
        }
        const File lock = locked(m_folder);
        if (std::filesystem::exists(path) && knows_more(File(path, O_RDONLY), file)) {
            ++m_left;
            return;
        }
        const Path draft = m_folder / ".osmdex.part";
        unlink(draft.c_str());
        if (!link_as(draft)) {
            File(draft, O_WRONLY | O_CREAT | O_EXCL).write(file.content);
        }
        if (std::rename(draft.c_str(), path.c_str()) != 0) {
            fail("cannot create {}: {}", path.string(), system_reason());
        }
    }

    uint64_t flush() override {
        // One call for the batch costs far less than one for each file.
        if (m_durability == Durability::synced && syncfs(File(m_folder, O_RDONLY).descriptor()) != 0) {
            fail("cannot write to {}: {}", m_folder.string(), system_reason());
        }
        return m_left;
    }

private:
    Path m_folder;
    Durability m_durability;
    std::atomic<uint64_t> m_left = 0;
};

} // namespace

std::unique_ptr<Destination> folder_destination(const std::string& folder, Durability durability) {
    return std::make_unique<FolderDestination>(folder, durability);
}

} // namespace osmdex
