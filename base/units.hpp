#pragma once

#include "base/time.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace osmdex {

using Duration = std::chrono::milliseconds;

// Each throws UsageError on text that it cannot read.

/// As `512KB`, `2MB` or `1.5G`, in powers of 1024.
uint64_t parse_size(std::string_view text);
/// As `500ms`, `30s`, `5m`, `2h` or `30d`.
Duration parse_duration(std::string_view text);
/// A length of calendar time. Months differ in length, so they are counted apart.
struct Period {
    int64_t months = 0;
    Time seconds = 0;
};

/// As ISO 8601 has it: `P1Y`, `P6M`, `P30D` or `PT12H`.
Period parse_period(std::string_view text);

/// As `300m`, `1.5km`, `2mi` or `100ft`; in metres.
double parse_distance(std::string_view text);

std::string format_size(uint64_t bytes);
std::string format_duration(Duration duration);

} // namespace osmdex
