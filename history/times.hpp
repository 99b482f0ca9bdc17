#pragma once

#include "base/time.hpp"

#include <string_view>
#include <vector>

namespace osmdex {

/// The span of time for which a source has the complete history.
struct Coverage {
    Time from = 0;          ///< 0 for all the past
    Time until = 0;         ///< how current it is; 0 where unknown
    Time oldest_source = 0; ///< how current the source is that is furthest behind; 0 unless there are several

    /// Where a range with an open start begins.
    Time start() const;
};

inline constexpr size_t most_times = 100'000;

enum class CountFrom { start, end };

// Each returns a sorted set, and throws UsageError.

/// The times from `start` to `end` that are `period` apart (ISO 8601, as in `P1M` or `PT12H`). They are counted from
/// `origin`, so the other end is included only if a whole number of periods reaches it.
std::vector<Time> time_range(Time start, Time end, std::string_view period, CountFrom origin = CountFrom::start);
/// Times and ranges (`START/END[/PERIOD]`) between commas. An empty start or end is that of `limits`.
std::vector<Time> parse_times(std::string_view text, Coverage limits = {0, now()});

/// Throws what `parse_times` would with any limits.
void check_times(std::string_view text);

} // namespace osmdex
