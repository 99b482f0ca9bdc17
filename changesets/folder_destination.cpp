#include "base/error.hpp"
#include "changesets/destination.hpp"
#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>

namespace osmdex {
namespace {

/// The rank travels with the file, so that the folder holds nothing but the files.
constexpr auto rank_attribute = "user.osmdex.rank";

class FolderDestination : public Destination {
public:
    explicit FolderDestination(Path folder) : m_folder(std::move(folder)) { make_folder(m_folder); }

    void put(const Publication& file) override {
        const Path path = m_folder / file.name();
        OutputFile output(path, OutputFile::Existing::overwrite);
        output.write(file.content);
        if (fsetxattr(output.file().descriptor(), rank_attribute, file.rank.data(), file.rank.size(), 0) != 0) {
            fail("cannot set an extended attribute on {}: {}; the folder must be on a file system that has them, "
                 "such as ext4, XFS or Btrfs",
                 path.string(), system_reason());
        }
        const File lock = locked(m_folder);
        std::array<char, 64> rank{};
        const ssize_t size = getxattr(path.c_str(), rank_attribute, rank.data(), rank.size());
        if (size > 0 && std::string_view(rank.data(), size) > file.rank) {
            ++m_left;
        } else {
            output.commit();
        }
    }

    uint64_t flush() override {
        // One call for the batch costs far less than one for each file.
        if (syncfs(File(m_folder, O_RDONLY).descriptor()) != 0) {
            fail("cannot write to {}: {}", m_folder.string(), system_reason());
        }
        return m_left;
    }

private:
    Path m_folder;
    std::atomic<uint64_t> m_left = 0;
};

} // namespace

std::unique_ptr<Destination> folder_destination(const std::string& folder) {
    return std::make_unique<FolderDestination>(folder);
}

} // namespace osmdex
