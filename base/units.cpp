#include "base/units.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace osmdex {
namespace {

double parse_quantity(std::string_view text, const std::map<std::string, double>& units, std::string_view expected) {
    constexpr double largest = 1e15;
    const std::string_view quantity = trim(text);
    const size_t digits = std::min(quantity.find_first_not_of("0123456789."), quantity.size());
    const auto number = parse_number<double>(quantity.substr(0, digits));
    const auto unit = units.find(lower_case(trim(quantity.substr(digits))));
    if (!number || unit == units.end() || *number * unit->second > largest) {
        fail<UsageError>("\"{}\" is not {}", text, expected);
    }
    return *number * unit->second;
}

} // namespace

uint64_t parse_size(std::string_view text) {
    std::map<std::string, double> units{{"", 1}, {"b", 1}};
    double factor = 1;
    for (const std::string prefix : {"k", "m", "g", "t"}) {
        factor *= 1024;
        units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = factor;
    }
    return static_cast<uint64_t>(parse_quantity(text, units, "a size such as 512KB, 2MB or 4GB"));
}

Duration parse_duration(std::string_view text) {
    if (trim(text).ends_with('M')) {
        fail<UsageError>(
            "\"{}\" could be minutes or months; write minutes as in 5min, and longer times in days, as in 30d", text);
    }
    const std::map<std::string, double> units{{"ms", 1},    {"s", 1e3},    {"m", 60e3},   {"min", 60e3},
                                              {"h", 3.6e6}, {"d", 86.4e6}, {"w", 604.8e6}};
    return Duration(
        text == "0" ? 0 : static_cast<int64_t>(parse_quantity(text, units, "a duration such as 30s, 5m or 7d")));
}

double parse_distance(std::string_view text) {
    return parse_quantity(text, {{"", 1}, {"m", 1}, {"km", 1000}, {"mi", 1609.344}, {"ft", 0.3048}},
                          "a distance such as 300m or 1.5km");
}

std::string format_size(uint64_t bytes) {
    constexpr std::array names{"B", "KB", "MB", "GB", "TB"};
    auto value = static_cast<double>(bytes);
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < names.size(); ++unit) {
        value /= 1024;
    }
    return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : 1, names.at(unit));
}

std::string format_duration(Duration duration) {
    const int64_t seconds = duration.count() / 1000;
    if (seconds < 60) {
        return fmt::format("{:.1f}s", static_cast<double>(duration.count()) / 1000);
    }
    if (seconds < 3600) {
        return fmt::format("{}m {}s", seconds / 60, seconds % 60);
    }
    if (seconds < 86400) {
        return fmt::format("{}h {}m", seconds / 3600, seconds % 3600 / 60);
    }
    return fmt::format("{}d {}h", seconds / 86400, seconds % 86400 / 3600);
}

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

} // namespace osmdex
