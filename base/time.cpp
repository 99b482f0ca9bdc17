#include "base/time.hpp"

#include "base/strings.hpp"

#include <fmt/compile.h>

#include <chrono>

namespace osmdex {
namespace {

class TimeScanner {
public:
    explicit TimeScanner(std::string_view text) : m_rest(text) {}

    bool skip(char expected) {
        const bool found = m_rest.starts_with(expected);
        m_rest.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool at_digit() const { return !m_rest.empty() && m_rest[0] >= '0' && m_rest[0] <= '9'; }

    unsigned digits(size_t count, unsigned most) {
        const auto value = m_rest.size() >= count ? parse_number<unsigned>(m_rest.substr(0, count)) : std::nullopt;
        m_good = m_good && value && *value <= most;
        m_rest.remove_prefix(std::min(count, m_rest.size()));
        return value.value_or(0);
    }

    /// A two-digit field whose separator may be left out, as may the field itself.
    unsigned field(char separator, unsigned most, unsigned absent) {
        return skip(separator) || at_digit() ? digits(2, most) : absent;
    }

    /// `hh[:mm[:ss]]` in seconds.
    Time clock() {
        const Time hours = digits(2, 23);
        const Time minutes = field(':', 59, 0);
        return hours * seconds_per_hour + minutes * 60 + field(':', 60, 0);
    }

    bool read_all() const { return m_good && m_rest.empty(); }

private:
    std::string_view m_rest;
    bool m_good = true;
};

} // namespace

Time now() {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

std::string format_time(Time time) {
    const std::chrono::sys_seconds moment{std::chrono::seconds(time)};
    const auto day = std::chrono::floor<std::chrono::days>(moment);
    const std::chrono::year_month_day date(day);
    const std::chrono::hh_mm_ss clock(moment - day);
    return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z"), static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
    TimeScanner scanner(text);
    const std::chrono::year year(static_cast<int>(scanner.digits(4, 9999)));
    const std::chrono::month month(scanner.field('-', 12, 1));
    const std::chrono::day day(scanner.field('-', 31, 1));
    Time seconds = 0;
    if (scanner.skip('T') || scanner.skip(' ')) {
        seconds = scanner.clock();
        if (scanner.skip('.')) {
            while (scanner.at_digit()) {
                scanner.digits(1, 9);
            }
        }
        if (scanner.skip('+')) {
            seconds -= scanner.clock();
        } else if (scanner.skip('-')) {
            seconds += scanner.clock();
        }
    }
    scanner.skip('Z');
    const auto date = year / month / day;
    if (!scanner.read_all() || !date.ok()) {
        return std::nullopt;
    }
    return std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day + seconds;
}

} // namespace osmdex
