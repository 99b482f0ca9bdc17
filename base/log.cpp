#include "base/log.hpp"

#include "base/strings.hpp"
#include "base/time.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <unistd.h>

namespace osmdex::log {
namespace {

std::atomic<Level> least_level = Level::info;

} // namespace

void show_from(Level least) {
    least_level = least;
}

bool enabled(Level level) {
    return level >= least_level;
}

void write(Level level, std::string_view message) {
    static constexpr std::array labels{"debug: ", "", "warning: ", "error: "};
    static const bool is_terminal = isatty(STDERR_FILENO) != 0;
    if (enabled(level)) {
        // On a terminal the line replaces the progress bar; in a log file it needs the time.
        const std::string lead = is_terminal ? "\r\033[K" : format_time(now()) + " ";
        std::fputs((lead + labels.at(static_cast<size_t>(level)) + printable(message) + "\n").c_str(), stderr);
    }
}

} // namespace osmdex::log
