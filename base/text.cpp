#include "base/text.hpp"

#include "base/json.hpp"

#include <algorithm>
#include <cmath>

namespace osmdex {

Text& operator<<(Text& out, Quoted quoted) {
    const auto needs_escape = [](unsigned char c) { return c < 0x20 || c == '"' || c == '\\'; };
    if (std::ranges::any_of(quoted.text, needs_escape)) {
        return out << Json(quoted.text).dump();
    }
    return out << '"' << quoted.text << '"';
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
