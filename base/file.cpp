#include "base/file.hpp"

#include "base/stop.hpp"
#include "base/strings.hpp"

#include <array>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace osmdex {
namespace {

/// Repeats a system call that a signal broke off, unless the signal asked for a stop.
template <typename Call>
size_t transfer(Call call, std::string_view verb, const std::string& name) {
    while (true) {
        const ssize_t count = call();
        if (count >= 0) {
            return static_cast<size_t>(count);
        }
        if (errno != EINTR) {
            const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
            fail<FileFault>("cannot {} {}: {}{}", verb, name, system_reason(),
                            is_full ? "; the disk is full, so make room and run again" : "");
        }
        throw_if_stopped();
    }
}

struct stat status_of(int descriptor) {
    struct stat status{};
    fstat(descriptor, &status);
    return status;
}

} // namespace

File::File(const Path& path, int flags) : m_descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666)), m_name(path) {
    if (m_descriptor < 0) {
        const char* advice = errno == ENOENT ? "; check the path" : (errno == EACCES ? "; check its permissions" : "");
        fail("cannot open {}: {}{}", m_name, system_reason(), advice);
    }
}

File::File(File&& other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1)), m_name(std::move(other.m_name)) {}

File& File::operator=(File&& other) noexcept {
    std::swap(m_descriptor, other.m_descriptor);
    std::swap(m_name, other.m_name);
    return *this;
}

File::~File() {
    if (m_descriptor >= 0) {
        close(m_descriptor);
    }
}

File File::temporary() {
    // Not /tmp, which is often memory.
    const std::string folder = environment("TMPDIR").value_or("/var/tmp");
    const std::string name = fmt::format("a temporary file in {} (set TMPDIR to use another folder)", folder);
    std::string path = folder + "/osmdex-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) {
        fail("cannot create {}: {}", name, system_reason());
    }
    unlink(path.c_str());
    return {descriptor, name};
}

void File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(
            transfer([&] { return ::write(m_descriptor, bytes.data(), bytes.size()); }, "write", m_name));
    }
}

size_t File::read(char* target, size_t size) const {
    return transfer([&] { return ::read(m_descriptor, target, size); }, "read", m_name);
}

void File::read_at(uint64_t offset, char* target, size_t size) const {
    for (size_t done = 0; done < size;) {
        const auto call = [&] {
            return pread(m_descriptor, target + done, size - done, static_cast<off_t>(offset + done));
        };
        const size_t count = transfer(call, "read", m_name);
        if (count == 0) {
            fail("cannot read {}: it ends too soon", m_name);
        }
        done += count;
    }
}

std::string File::read_all() const {
    std::string bytes(size(), '\0');
    read_at(0, bytes.data(), bytes.size());
    return bytes;
}

void File::sync() const {
    transfer([&] { return fsync(m_descriptor); }, "write", m_name);
}

void File::take_access_from(const Path& model) const {
    struct stat status{};
    if (stat(model.c_str(), &status) == 0) {
        // Only root may change the owner, while a member may change the group.
        std::ignore = fchown(m_descriptor, static_cast<uid_t>(-1), status.st_gid);
        fchmod(m_descriptor, status.st_mode & ACCESSPERMS);
        std::ignore = fchown(m_descriptor, status.st_uid, static_cast<gid_t>(-1));
    }
}

uint64_t File::size() const {
    return static_cast<uint64_t>(status_of(m_descriptor).st_size);
}

bool File::is_regular() const {
    return S_ISREG(status_of(m_descriptor).st_mode);
}

File locked(const Path& path) {
    File file(path, O_RDONLY);
    transfer([&] { return flock(file.descriptor(), LOCK_EX); }, "lock", path);
    return file;
}

std::string read_text_file(const Path& path, uint64_t size_limit) {
    const File file(path, O_RDONLY);
    std::string text;
    std::array<char, 65536> buffer{};
    while (const size_t count = file.read(buffer.data(), buffer.size())) {
        text.append(buffer.data(), count);
        if (text.size() > size_limit) {
            fail("{} is larger than the limit of {}", path.string(), format_size(size_limit));
        }
    }
    if (!is_utf8(text) || text.contains('\0')) {
        fail("{} is not UTF-8 text; save it as UTF-8", path.string());
    }
    return std::string(without_byte_order_mark(text));
}

void remove_files(const Path& folder, const std::function<bool(const Path&)>& is_unwanted) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (is_unwanted(entry.path())) {
            std::filesystem::remove(entry.path());
        }
    }
}

} // namespace osmdex
