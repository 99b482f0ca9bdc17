#include "base/log.hpp"

#include "base/strings.hpp"
#include "base/time.hpp"

// GCC 16 guesses at the wrong deleter inside Boost's shared_ptr, and then warns about what that one would do.
#pragma GCC diagnostic ignored "-Warray-bounds"

#include <array>
#include <atomic>
#include <boost/log/core.hpp>
#include <boost/log/sinks/basic_sink_backend.hpp>
#include <boost/log/sinks/unlocked_frontend.hpp>
#include <boost/log/trivial.hpp>
#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace osmdex::log {
namespace {

namespace sinks = boost::log::sinks;
namespace trivial = boost::log::trivial;

std::atomic<Level> least_level = Level::info;

class StandardError : public sinks::basic_sink_backend<sinks::concurrent_feeding> {
public:
    void consume(const boost::log::record_view& record) const {
        const auto severity = *record[trivial::severity];
        const std::string label = severity == trivial::info ? "" : std::string(trivial::to_string(severity)) + ": ";
        // On a terminal the line replaces the progress bar; in a log file it needs the time.
        const std::string lead = m_terminal ? "\r\033[K" : format_time(now()) + " ";
        const std::string line = lead + label + *record["Message"].extract<std::string>() + "\n";
        std::fputs(line.c_str(), stderr);
    }

private:
    bool m_terminal = isatty(STDERR_FILENO) != 0;
};

} // namespace

void show_from(Level least) {
    least_level = least;
}

bool enabled(Level level) {
    return level >= least_level;
}

void write(Level level, std::string_view message) {
    static constexpr std::array severities{trivial::debug, trivial::info, trivial::warning, trivial::error};
    if (enabled(level)) {
        // Without a sink, Boost.Log would write to standard output, amid the data of a program that uses the library.
        static std::once_flag has_sink;
        std::call_once(has_sink, [] {
            trivial::logger::get(); // made here, where ThreadSanitizer can see that other threads wait for it

            boost::log::core::get()->add_sink(boost::make_shared<sinks::unlocked_sink<StandardError>>());
        });
        BOOST_LOG_SEV(trivial::logger::get(), severities.at(static_cast<size_t>(level))) << printable(message);
    }
}

} // namespace osmdex::log
