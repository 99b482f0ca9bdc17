#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

#include <cstdint>
#include <protozero/varint.hpp>
#include <string_view>

namespace osmdex {

/// Writes the numbers and strings of a stored record.
class VarintWriter {
public:
    explicit VarintWriter(Text& out) : m_out(out) {}

    void number(uint64_t value) {
        const size_t start = m_out.size();
        m_out.truncate(start + protozero::add_varint_to_buffer(m_out.extend(protozero::max_varint_length), value));
    }

    /// Writes `value` as its difference from `previous`, and makes it the new `previous`.
    template <std::integral Integer>
    void delta(Integer& previous, Integer value) {
        // Unsigned, since the difference of two ids may wrap.
        const uint64_t difference = static_cast<uint64_t>(value) - static_cast<uint64_t>(previous);
        number(protozero::encode_zigzag64(static_cast<int64_t>(difference)));
        previous = value;
    }

    void string(std::string_view text) {
        number(text.size());
        m_out << text;
    }

private:
    Text& m_out;
};

/// Reads what VarintWriter wrote. Damaged bytes throw; they are never read past.
class VarintReader {
public:
    explicit VarintReader(std::string_view bytes) : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    [[noreturn]] static void damaged() {
        fail<Damage>("stored data is damaged; restore it from a backup or import again");
    }

    uint64_t number() {
        uint64_t value = 0;
        for (unsigned shift = 0; m_next != m_end && shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(*m_next++);
            value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        damaged();
    }

    template <std::integral Integer>
    Integer delta(Integer& previous) {
        const auto difference = static_cast<uint64_t>(protozero::decode_zigzag64(number()));
        return previous = static_cast<Integer>(static_cast<uint64_t>(previous) + difference);
    }

    /// The number of items that follow, each of at least one byte.
    size_t count() {
        const uint64_t value = number();
        if (value > static_cast<size_t>(m_end - m_next)) {
            damaged();
        }
        return value;
    }

    std::string_view string() {
        const size_t size = count();
        return {std::exchange(m_next, m_next + size), size};
    }

    bool at_end() const { return m_next == m_end; }

private:
    const char* m_next;
    const char* m_end;
};

} // namespace osmdex
