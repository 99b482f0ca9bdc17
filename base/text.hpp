#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace osmdex {

/// A buffer for output that is written by the gigabyte.
class Text {
public:
    Text& operator<<(std::string_view text) {
        if (!text.empty()) {
            std::memcpy(extend(text.size()), text.data(), text.size());
        }
        return *this;
    }

    Text& operator<<(char character) {
        m_buffer.push_back(character);
        return *this;
    }

    template <std::integral Integer>
    Text& operator<<(Integer number) {
        const fmt::format_int digits(number);
        return *this << std::string_view(digits.data(), digits.size());
    }

    /// Adds `count` bytes for the caller to fill.
    char* extend(size_t count) {
        const size_t start = m_buffer.size();
        m_buffer.resize(start + count);
        return m_buffer.data() + start;
    }

    /// Gives back what the caller did not fill after `extend`.
    void end_at(const char* end) { truncate(static_cast<size_t>(end - m_buffer.data())); }

    void truncate(size_t size) { m_buffer.resize(size); }
    void clear() { m_buffer.clear(); }
    size_t size() const { return m_buffer.size(); }
    std::string_view view() const { return {m_buffer.data(), m_buffer.size()}; }
    std::string str() const { return std::string(view()); }

private:
    fmt::memory_buffer m_buffer;
};

/// Writes `text` as a JSON string, with its quotes.
struct Quoted {
    std::string_view text;
};
Text& operator<<(Text& out, Quoted quoted);

/// Writes a measure with eight significant digits.
struct Rounded {
    double value;
};
Text& operator<<(Text& out, Rounded rounded);

/// Writes what stands between the items of a list: nothing the first time.
class Separator {
public:
    explicit Separator(char character = ',') : m_character(character) {}

    friend Text& operator<<(Text& out, Separator& separator) {
        return std::exchange(separator.m_used, true) ? out << separator.m_character : out;
    }

private:
    char m_character;
    bool m_used = false;
};

} // namespace osmdex
