#include "osm/tag_values.hpp"

#include "base/strings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace osmdex {
namespace {

enum class Dimension { count, length, speed, weight, voltage, power, other };

struct Unit {
    Dimension dimension = Dimension::other;
    double size = 1; ///< in metres, km/h, tonnes, volts or kilowatts
    bool is_metric = true;
};

constexpr double metres_per_foot = 0.3048;
constexpr double metres_per_inch = 0.0254;

/// `names` has spaces between them.
void add_unit(StringMap<Unit>& table, Unit unit, std::string_view names) {
    for (const std::string_view name : split(names, ' ')) {
        table.emplace(name, unit);
    }
}

/// By their spellings in lower case, without spaces and dots.
const StringMap<Unit>& units() {
    static const auto table = [] {
        StringMap<Unit> all;
        using enum Dimension;
        add_unit(all, {length}, "m meter meters metre metres metro metros metri mt mts м");
        add_unit(all, {length}, "masl mamsl msnm mslm müm mnm mnpm moh müa"); // metres above the sea
        add_unit(all, {length, 1e3}, "km км");
        add_unit(all, {length, 1e-2}, "cm");
        add_unit(all, {length, 1e-3}, "mm");
        add_unit(all, {length, metres_per_foot, false}, "ft feet foot ' ′ ’");
        add_unit(all, {length, metres_per_inch, false}, "in inch inches \" '' ″ ”");
        add_unit(all, {length, 0.9144, false}, "yd yard yards");
        add_unit(all, {length, 1609.344, false}, "mi mile miles");
        add_unit(all, {length, 1852, false}, "nmi");
        add_unit(all, {speed}, "km/h kmh kph kmph км/ч");
        add_unit(all, {speed, 1.609344, false}, "mph");
        add_unit(all, {speed, 1.852, false}, "knots knot kn kt kts");
        add_unit(all, {weight}, "t to ton tons tonne tonnes т");
        add_unit(all, {weight, 1e-3}, "kg");
        add_unit(all, {weight, 0.90718474, false}, "st");
        add_unit(all, {weight, 1.0160469088, false}, "lt");
        add_unit(all, {weight, 0.00045359237, false}, "lbs lb");
        add_unit(all, {voltage}, "v");
        add_unit(all, {voltage, 1e3}, "kv");
        add_unit(all, {power, 1e-3}, "w wp");
        add_unit(all, {power}, "kw kwp");
        add_unit(all, {power, 1e3}, "mw mwp");
        add_unit(all, {power, 1e6}, "gw");
        add_unit(all, {other}, "% ° hz");
        return all;
    }();
    return table;
}

/// That of the first part of the key that has one, such as `maxspeed` in `maxspeed:hgv`.
std::optional<Unit> usual_unit(std::string_view key) {
    static const auto table = [] {
        StringMap<Unit> all;
        using enum Dimension;
        add_unit(all, {count}, "population capacity seats beds rooms lanes levels flats step_count");
        add_unit(all, {length},
                 "ele height min_height width est_width length depth circumference diameter_crown prominence "
                 "maxheight maxwidth maxlength maxdraft ascent descent");
        add_unit(all, {length, 1e3}, "distance");
        add_unit(all, {length, 1e-3}, "gauge diameter");
        add_unit(all, {speed}, "maxspeed minspeed");
        add_unit(all, {weight}, "maxweight maxaxleload maxweightrating");
        add_unit(all, {voltage}, "voltage");
        return all;
    }();
    for (const std::string_view part : split(key, ':')) {
        if (const auto found = table.find(part); found != table.end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool skip(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    const auto* found =
        std::ranges::find_if(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
    if (found != prefixes.end()) {
        text.remove_prefix(found->size());
    }
    return found != prefixes.end();
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    text.remove_prefix(digits.size());
    return digits;
}

/// Reads a number without a sign from the start of `text`. A mark before exactly three digits separates thousands, as
/// in `1,234`, and any other comma is a decimal one. A single dot is a decimal point, unless the number counts things.
std::optional<double> take_number(std::string_view& text, bool counts_things) {
    std::string digits(take_digits(text));
    const bool may_have_groups = !digits.empty() && digits.size() <= 3 && digits[0] != '0';
    const bool has_a_later_mark = text.size() > 5 && (text[4] == '.' || text[4] == ',') && is_digit(text[5]);
    const bool dots_group = counts_things || has_a_later_mark;
    for (std::string_view mark, rest = text; may_have_groups; text = rest) {
        if (!skip(rest, {",", " ", "'", "’", "\u00a0", "\u202f", "\u2009"}) && !(dots_group && skip(rest, {"."}))) {
            break;
        }
        const std::string_view this_mark = text.substr(0, text.size() - rest.size());
        const std::string_view group = take_digits(rest);
        if (group.size() != 3 || (!mark.empty() && this_mark != mark)) {
            break;
        }
        mark = this_mark;
        digits += group;
    }
    if (text.size() > 1 && is_digit(text[1]) && skip(text, {".", ","})) {
        digits.append(".").append(take_digits(text));
    }
    return parse_number<double>(digits);
}

std::optional<Unit> unit_named(std::string_view text) {
    skip(text, {"\u00a0", "\u202f"});
    std::string spelling = lower_case(text);
    std::erase_if(spelling, [](char c) { return c == ' ' || c == '.'; });
    const auto found = units().find(spelling);
    return found != units().end() ? std::optional(found->second) : std::nullopt;
}

/// For what follows the 6 in `6'7"` or `6 ft 7 in`.
std::optional<double> inches_after_feet(std::string_view rest) {
    if (!skip(rest, {"'", "′", "’", "feet", "ft"})) {
        return std::nullopt;
    }
    rest = trim(rest);
    skip(rest, {"-"});
    const auto inches = take_number(rest, false);
    const auto unit = unit_named(trim(rest).empty() ? "in" : rest);
    return unit && unit->size == metres_per_inch ? inches : std::nullopt;
}

double rounded(double value, int decimals) {
    const double scale = std::pow(10.0, decimals);
    return std::round(value * scale) / scale;
}

} // namespace

std::optional<double> number_in(std::string_view key, std::string_view value) {
    constexpr size_t longest = 64;
    std::string_view text = trim(value);
    if (skip(text, {"~", "≈", "approx.", "approx", "about", "circa", "ca.", "ca "})) {
        text = trim(text);
    }
    const double sign = skip(text, {"-", "−"}) ? -1 : 1;
    if (sign > 0) {
        skip(text, {"+"});
    }
    if (text.empty() || text.size() > longest || !(is_digit(text[0]) || text[0] == '.')) {
        return std::nullopt;
    }
    const std::optional<Unit> usual = usual_unit(key);
    auto number = take_number(text, usual && usual->dimension == Dimension::count);
    text = trim(text);
    if (!number || text.empty()) {
        return number.transform([&](double size) { return sign * size + 0.0; }); // adding 0 turns -0 into 0
    }
    std::optional<Unit> written = unit_named(text);
    if (const auto inches = written ? std::nullopt : inches_after_feet(text)) {
        *number += *inches / 12;
        written = unit_named("ft");
    }
    if (!written || (usual && usual->dimension != written->dimension)) {
        return std::nullopt;
    }
    const double converted = *number * written->size / usual.value_or(Unit()).size;
    // The digits that a conversion makes up are dropped, so that 30 mph is 48.28 and 3 cm exactly 0.03.
    const int decimals = written->is_metric ? 9 : (converted < 1 ? 4 : 2);
    return sign * rounded(converted, decimals) + 0.0;
}

std::vector<std::string_view> items_in(std::string_view value) {
    std::vector<std::string_view> items = split(value, ';');
    std::erase(items, "");
    return items;
}

} // namespace osmdex
