#include "base/lease.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"
#include "base/time.hpp"

#include <unistd.h>

#include <csignal>

namespace osmdex {
namespace {

/// Names the space in which process ids mean the same: this boot of this kernel, and this container.
std::string process_space() {
    return fmt::format("{} {}", trim(read_text_file("/proc/sys/kernel/random/boot_id")),
                       std::filesystem::read_symlink("/proc/self/ns/pid").string());
}

/// When a running process started, which tells it from a later one with its id. Empty if it has ended.
std::string start_of(pid_t process) {
    const std::string status = read_text_file(fmt::format("/proc/{}/stat", process));
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 2), ' ');
    constexpr size_t start_field = 19;
    return fields.at(0) == "Z" ? "" : std::string(fields.at(start_field));
}

} // namespace

Json new_lease() {
    return {{"space", process_space()}, {"process", getpid()}, {"started", start_of(getpid())}, {"renewed", now()}};
}

bool lease_is_own(const Json& lease) {
    return lease.value("space", "") == process_space() && lease.value("process", 0) == getpid();
}

bool lease_is_live(const Json& lease) {
    if (lease.value("space", "") == process_space()) {
        const pid_t process = lease.value("process", 0);
        if (kill(process, 0) != 0 && errno == ESRCH) {
            return false;
        }
        try {
            return start_of(process) == lease.value("started", "");
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                                 // Another user's process may be hidden; the time decides.
        }
    }
    return now() - lease.value("renewed", Time{0}) < 10 * lease_renewal.count();
}

} // namespace osmdex
