#include "store/reader_list.hpp"

#include <fcntl.h>
#include <limits>
#include <random>
#include <unistd.h>

namespace osmdex {
namespace {

// A byte's number holds the time, the process id, and some random bits that tell one process's readers apart.
constexpr unsigned process_bits = 22;
constexpr unsigned random_bits = 9;

struct flock lock_of(short type, off_t first, off_t end) {
    struct flock lock{};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = first;
    lock.l_len = end - first;
    return lock;
}

/// The system names only one lock in a range, so the parts on either side of that are searched in turn.
void find_readers(const File& folder, off_t first, off_t end, std::vector<ActiveReader>& found) {
    struct flock lock = lock_of(F_WRLCK, first, end);
    if (first >= end || fcntl(folder.descriptor(), F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK ||
        lock.l_len != 1) {
        return;
    }
    find_readers(folder, first, lock.l_start, found);
    const auto time_and_process = static_cast<uint64_t>(lock.l_start) >> random_bits;
    found.push_back({static_cast<Time>(time_and_process >> process_bits),
                     static_cast<int>(time_and_process % (1U << process_bits))});
    find_readers(folder, lock.l_start + 1, end, found);
}

} // namespace

File announce_reader(const Path& folder) {
    File opened(folder, O_RDONLY | O_DIRECTORY);
    const uint64_t time_and_process = static_cast<uint64_t>(now()) << process_bits | static_cast<uint64_t>(getpid());
    const auto byte =
        static_cast<off_t>(time_and_process << random_bits | std::random_device()() % (1U << random_bits));
    struct flock lock = lock_of(F_RDLCK, byte, byte + 1);
    fcntl(opened.descriptor(), F_OFD_SETLK, &lock);
    return opened;
}

std::vector<ActiveReader> list_readers(const Path& folder) {
    std::vector<ActiveReader> found;
    find_readers(File(folder, O_RDONLY | O_DIRECTORY), 0, std::numeric_limits<off_t>::max(), found);
    return found;
}

} // namespace osmdex
