#pragma once

#include <fmt/core.h>
#include <string_view>
#include <utility>

namespace osmdex::log {

enum class Level { debug, info, warning, error };

/// Messages of `least` and above go to standard error. Without this call, that is `info`.
void show_from(Level least);

bool enabled(Level level);

/// Writes one line. Control characters are escaped, so that text from a file cannot forge another.
void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

} // namespace osmdex::log
