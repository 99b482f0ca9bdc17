#pragma once

#include <chrono>
#include <fmt/core.h>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace osmdex {

/// Bad input or a failed service. The message is for users: it names the thing, the cause and the next step.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A request that is wrong in itself, whatever the data.
class UsageError : public Error {
public:
    using Error::Error;
};

/// A fault of a remote service that may pass, so that the same work is worth trying again.
class Outage : public Error {
public:
    explicit Outage(const std::string& message, std::chrono::milliseconds least_wait = {})
        : Error(message), retry_after(least_wait) {}

    std::chrono::milliseconds retry_after; ///< what the service asked for
};

/// The system failed to read or write an open file, which says nothing about the file's content.
class FileFault : public Error {
public:
    using Error::Error;
};

/// Stored data is not as it was written.
class Damage : public Error {
public:
    using Error::Error;
};

/// Work that is declined before any of it is done, for a reason that only the user can remove.
class Refusal : public Error {
public:
    using Error::Error;
};

template <typename Kind = Error, typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

/// The text of the current `errno`.
inline std::string system_reason() {
    return std::generic_category().message(errno);
}

} // namespace osmdex
