#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace osmdex {

struct StringHash {
    using is_transparent = void; // NOLINT(readability-identifier-naming): the standard's name
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

/// A map that is searched with a `string_view` without a copy.
template <typename Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

std::string_view trim(std::string_view text);

/// The trimmed pieces between separators; empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string lower_case(std::string_view text);

/// `text` with control characters escaped, safe for a terminal or a log.
std::string printable(std::string_view text);

bool is_utf8(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// The number that is the whole of `text`.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

} // namespace osmdex
