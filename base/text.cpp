#include "base/text.hpp"

#include "base/json.hpp"

#include <algorithm>
#include <cmath>

namespace osmdex {

Text& operator<<(Text& out, Quoted quoted) {
    static constexpr auto escaped_in_json = [] {
        std::array<unsigned char, 256> table{};
        std::fill_n(table.begin(), 0x20, 1);
        table['"'] = table['\\'] = 1;
        return table;
    }();
    // Copied and checked in one pass without branches, as hardly any text needs escaping.
    const size_t start = out.size();
    char* target = out.extend(quoted.text.size() + 2);
    unsigned char needs_escape = 0;
    *target++ = '"';
    for (const char character : quoted.text) {
        const auto byte = static_cast<unsigned char>(*target++ = character);
        needs_escape |= escaped_in_json[byte];
    }
    *target = '"';
    if (needs_escape != 0) {
        out.truncate(start);
        out << Json(quoted.text).dump();
    }
    return out;
}

Text& operator<<(Text& out, Rounded rounded) {
    double scaled = rounded.value;
    if (scaled == 0) {
        return out << '0';
    }
    if (!(scaled > 1e-12 && scaled < 1e7)) {
        return out << fmt::format("{:.8g}", scaled);
    }
    // Printing an integer is several times as fast as printing a double to a precision.
    size_t decimals = 0;
    for (; scaled < 1e7; ++decimals) {
        scaled *= 10;
    }
    auto mantissa = static_cast<uint64_t>(std::lrint(scaled));
    for (; decimals > 0 && mantissa % 10 == 0; --decimals) {
        mantissa /= 10;
    }
    const fmt::format_int formatted(mantissa);
    const std::string_view digits(formatted.data(), formatted.size());
    if (decimals >= digits.size()) {
        constexpr std::string_view zeros = "0.00000000000000000000";
        return out << zeros.substr(0, 2 + decimals - digits.size()) << digits;
    }
    out << digits.substr(0, digits.size() - decimals);
    return decimals == 0 ? out : out << '.' << digits.substr(digits.size() - decimals);
}

} // namespace osmdex
