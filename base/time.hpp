#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace osmdex {

/// Seconds since 1970, UTC.
using Time = int64_t;

inline constexpr Time seconds_per_hour = 3600;
inline constexpr Time seconds_per_day = 24 * seconds_per_hour;

Time now();

/// How far two machines' clocks may differ.
inline constexpr Time clock_tolerance = seconds_per_hour;

/// Whether nothing can have happened at that time yet.
inline bool is_in_future(Time time) {
    return time > now() + clock_tolerance;
}

/// As `2024-01-02T03:04:05Z`.
std::string format_time(Time time);

/// Reads ISO 8601 of any precision from `2024` to `2024-01-02T03:04:05.678+01:00`. Without a zone it is UTC.
std::optional<Time> parse_time(std::string_view text);

} // namespace osmdex
