#include "src/report.hpp"

#include "base/log.hpp"
#include "base/units.hpp"
#include "output/table.hpp"

#include <condition_variable>
#include <sys/ioctl.h>
#include <unistd.h>

namespace osmdex {
namespace {

Duration since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start);
}

std::string describe(const Progress::Phase& phase, bool with_bar) {
    const auto done = static_cast<double>(phase.done);
    const auto spent = static_cast<double>(std::max<int64_t>(since(phase.start).count(), 1));
    const auto amount = [&](double value) {
        return phase.unit == Progress::Unit::bytes ? format_size(static_cast<uint64_t>(value))
                                                   : fmt::format("{:.0f}", value);
    };
    if (phase.done == 0) {
        return phase.name;
    }
    const std::string rate = fmt::format("{}, {}/s", amount(done), amount(1000 * done / spent));
    if (phase.total == 0) {
        return fmt::format("{} {}", phase.name, rate);
    }
    constexpr size_t bar_width = 24;
    const double share = std::min(1.0, done / static_cast<double>(phase.total));
    const std::string bar =
        fmt::format("[{:{}}] ", std::string(static_cast<size_t>(share * bar_width), '='), bar_width);
    return fmt::format("{} {}{:.0f}% {}, {} left", phase.name, with_bar ? bar : "", 100 * share, rate,
                       format_duration(Duration(static_cast<int64_t>(spent / share - spent))));
}

void draw_line(const std::string& text) {
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    std::fputs(("\r\033[K" + text.substr(0, window.ws_col > 0 ? window.ws_col - 1 : text.size())).c_str(), stderr);
}

void show_until_stopped(const Progress& progress, const std::stop_token& stop) {
    const bool terminal = isatty(STDERR_FILENO) != 0;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, Duration(terminal ? 100 : 10'000), [&] { return stop.stop_requested(); })) {
        const std::string text = describe(progress.current(), terminal);
        if (terminal) {
            draw_line(text);
        } else if (!text.empty()) {
            log::info("{}", text);
        }
    }
    if (terminal) {
        draw_line("");
    }
}

} // namespace

ProgressDisplay::ProgressDisplay() {
    if (log::enabled(log::Level::info)) {
        m_thread =
            std::jthread([&shown = progress()](const std::stop_token& stop) { show_until_stopped(shown, stop); });
    }
}

std::string ProgressDisplay::elapsed() const {
    return format_duration(since(m_start));
}

void print_summary(const PerType<Tally>& tallies, const std::string& verb) {
    std::vector<Row> rows;
    for (const Type type : all_types) {
        Tally tally = tallies[type];
        Row& row = rows.emplace_back(Row{std::string(name_of(type))});
        for (const uint64_t count :
             {tally.read, tally.written, tally.with(Issue::incomplete), tally.with(Issue::repaired),
              tally.with(Issue::outline), tally.read - tally.written}) {
            row.push_back(std::to_string(count));
        }
    }
    if (log::enabled(log::Level::info)) {
        std::fputs(format_table({"type", "read", verb, "incomplete", "repaired", "outlined", "left out"}, rows).c_str(),
                   stderr);
    }
}

} // namespace osmdex
