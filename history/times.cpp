#include "history/times.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"

#include <chrono>

namespace osmdex {
namespace {

/// A day that the new month lacks becomes its last: 31 March plus one month is 30 April.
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

Time end_of(std::string_view text, Coverage limits) {
    return text.empty() ? limits.until : read_time(text);
}

/// The times that one item of the list stands for, such as `2020` or `2010/2020/P1Y`.
std::vector<Time> times_of_item(std::string_view item, Coverage limits) {
    const auto parts = split(item, '/');
    if (parts.size() < 2 || parts.size() > 3) {
        return {read_time(item)};
    }
    const Time start = parts[0].empty() ? limits.start() : read_time(parts[0]);
    const Time end = end_of(parts[1], limits);
    check_time_order(start, end);
    return parts.size() == 2 ? std::vector{start, end} : time_range(start, end, parts[2]);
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
        const std::vector<Time> own = times_of_item(item, limits);
        const auto parts = split(item, '/');
        if (const Time end = parts.size() == 3 ? end_of(parts[1], limits) : own.back(); own.back() != end) {
            log::warning("the range {} ends at {}, its last whole period; to include its end, add \",{}\"", item,
                         format_time(own.back()), format_time(end));
        }
        times.append_range(own);
        check_time_count(times);
    }
    sort_unique(times);
    return times;
}

void check_times(std::string_view text) {
    for (const std::string_view item : split(text, ',')) {
        const auto parts = split(item, '/');
        const Time given = parse_time(parts[0].empty() && parts.size() > 1 ? parts[1] : parts[0]).value_or(1);
        times_of_item(item, {given, given});
    }
}

} // namespace osmdex
