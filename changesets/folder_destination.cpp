#include "base/error.hpp"
#include "changesets/destination.hpp"
#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <optional>

namespace osmdex {
namespace {

/// The rank travels with the file, so that the folder holds nothing but the files.
constexpr auto rank_attribute = "user.osmdex.rank";

class FolderDestination : public Destination {
public:
    FolderDestination(Path folder, Durability durability) : m_folder(std::move(folder)), m_durability(durability) {
        make_folder(m_folder);
    }

    // A kill must leave no drafts to pile up, so the file is written without a name. Replacing one needs a name after
    // all, but always the same one, used under the lock.
    void put(const Publication& file) override {
        std::optional<File> nameless;
        if (const int descriptor = open(m_folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666); descriptor >= 0) {
            fill(nameless.emplace(descriptor, m_folder / file.name()), file);
        }
        const auto link_as = [&](const Path& name) {
            return nameless && linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", nameless->descriptor()).c_str(),
                                      AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
        };
        const Path path = m_folder / file.name();
        if (link_as(path)) {
            return;
        }
        const File lock = locked(m_folder);
        std::array<char, 64> rank{};
        const ssize_t size = getxattr(path.c_str(), rank_attribute, rank.data(), rank.size());
        if (size > 0 && std::string_view(rank.data(), size) > file.rank) {
            ++m_left;
            return;
        }
        const Path draft = m_folder / ".osmdex.part";
        unlink(draft.c_str());
        if (!link_as(draft)) {
            fill(File(draft, O_WRONLY | O_CREAT | O_EXCL), file);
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
    void fill(const File& output, const Publication& file) const {
        output.write(file.content);
        if (fsetxattr(output.descriptor(), rank_attribute, file.rank.data(), file.rank.size(), 0) != 0) {
            fail("cannot set an extended attribute in {}: {}; the folder must be on a file system that has them, "
                 "such as ext4, XFS or Btrfs",
                 m_folder.string(), system_reason());
        }
    }

    Path m_folder;
    Durability m_durability;
    std::atomic<uint64_t> m_left = 0;
};

} // namespace

std::unique_ptr<Destination> folder_destination(const std::string& folder, Durability durability) {
    return std::make_unique<FolderDestination>(folder, durability);
}

} // namespace osmdex
