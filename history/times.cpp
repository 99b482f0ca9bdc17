#include "history/times.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

#include <chrono>

namespace osmdex {
namespace {

struct Period {
    int64_t months = 0;
    Time seconds = 0;
};

Period parse_period(std::string_view text) {
    struct Unit {
        char letter;
        Period size;
    };
    Period period;
    const auto read = [&](std::string_view part, std::initializer_list<Unit> units) {
        for (const Unit& unit : units) {
            const size_t end = part.find(unit.letter);
            if (const auto count = parse_number<uint32_t>(part.substr(0, end)); count && end < part.size()) {
                period.months += *count * unit.size.months;
                period.seconds += *count * unit.size.seconds;
                part.remove_prefix(end + 1);
            }
        }
        return part.empty();
    };
    const size_t clock = std::min(text.find('T'), text.size());
    if (!text.starts_with('P') ||
        !read(text.substr(1, clock - 1),
              {{'Y', {12, 0}}, {'M', {1, 0}}, {'W', {0, 7 * seconds_per_day}}, {'D', {0, seconds_per_day}}}) ||
        !read(text.substr(std::min(clock + 1, text.size())),
              {{'H', {0, seconds_per_hour}}, {'M', {0, 60}}, {'S', {0, 1}}}) ||
        (period.months == 0 && period.seconds == 0)) {
        fail<UsageError>("\"{}\" is not a period above zero, such as P1Y, P3M, P1W, P1D or PT6H", text);
    }
    return period;
}

/// A day that the month lacks becomes its last.
Time add_months(Time time, int64_t months) {
    constexpr int64_t past_every_year = 12 * 10'000;
    const auto day = std::chrono::floor<std::chrono::days>(std::chrono::sys_seconds(std::chrono::seconds(time)));
    const auto date =
        std::chrono::year_month_day(day) + std::chrono::months(std::clamp(months, -past_every_year, past_every_year));
    const auto moved =
        date.ok() ? std::chrono::sys_days(date) : std::chrono::sys_days(date.year() / date.month() / std::chrono::last);
    return time + (moved - day).count() * seconds_per_day;
}

void check_time_count(const std::vector<Time>& times) {
    if (times.size() > most_times) {
        fail<UsageError>("that is over {} times; choose a longer period or a shorter range", most_times);
    }
}

void check_time_order(Time start, Time end) {
    if (start > end) {
        fail<UsageError>("the range starts at {}, after its end at {}", format_time(start), format_time(end));
    }
}

Time read_time(std::string_view text) {
    const auto time = parse_time(text);
    if (!time) {
        fail<UsageError>("\"{}\" is not a time, such as 2020, 2020-06-01 or 2020-06-01T12:00:00Z", text);
    }
    return *time;
}

} // namespace

Time Coverage::start() const {
    constexpr Time year_of_first_edit = 1'072'915'200; // 2004
    return from > 0 ? from : std::min(year_of_first_edit, until);
}

std::vector<Time> time_range(Time start, Time end, std::string_view period, CountFrom origin) {
    const Period step = parse_period(period);
    check_time_order(start, end);
    std::vector<Time> times;
    for (int64_t k = 0;; k += origin == CountFrom::start ? 1 : -1) {
        const Time time = add_months(origin == CountFrom::start ? start : end, k * step.months) + k * step.seconds;
        if (time < start || time > end) {
            break;
        }
        times.push_back(time);
        check_time_count(times);
    }
    sort_unique(times);
    return times;
}

std::vector<Time> parse_times(std::string_view text, Coverage limits) {
    std::vector<Time> times;
    for (const std::string_view item : split(text, ',')) {
        const auto parts = split(item, '/');
        if (parts.size() < 2 || parts.size() > 3) {
            times.push_back(read_time(item));
            continue;
        }
        const Time start = parts[0].empty() ? limits.start() : read_time(parts[0]);
        const Time end = parts[1].empty() ? limits.until : read_time(parts[1]);
        check_time_order(start, end);
        append(times, parts.size() == 2 ? std::vector{start, end} : time_range(start, end, parts[2]));
        check_time_count(times);
    }
    sort_unique(times);
    return times;
}

void check_times(std::string_view text) {
    for (const std::string_view item : split(text, ',')) {
        const auto parts = split(item, '/');
        const Time given = parse_time(parts[0].empty() && parts.size() > 1 ? parts[1] : parts[0]).value_or(1);
        parse_times(item, {given, given});
    }
}

} // namespace osmdex
