#pragma once

#include "base/file.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace osmdex {

/// Bytes that grow with the input. Past a small buffer they go to a temporary file, and the page cache decides
/// how much of that stays in memory. One thread appends; any number may read while none does.
class Scratch {
public:
    /// Returns where the bytes begin.
    uint64_t append(std::string_view bytes) {
        const uint64_t offset = size();
        m_tail += bytes;
        if (m_tail.size() >= buffer_size) {
            spill();
        }
        return offset;
    }

    /// Reads bytes that one `append` wrote, or a part of them.
    void read(uint64_t offset, char* target, size_t size) const;

    /// All the bytes in one piece, for random access. Nothing may be appended afterwards.
    std::string_view map();

    uint64_t size() const { return m_spilled + m_tail.size(); }

private:
    static constexpr size_t buffer_size = size_t{1} << 20U;

    void spill();

    std::optional<File> m_file;
    uint64_t m_spilled = 0;
    std::string m_tail;
    std::shared_ptr<void> m_mapping;
};

/// An array of plain values in a Scratch.
template <typename Value>
class ScratchArray {
public:
    void append(std::span<const Value> values) {
        m_bytes.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }

    void push_back(const Value& value) { append({&value, 1}); }

    size_t size() const { return m_bytes.size() / sizeof(Value); }

    std::span<const Value> map() { return {reinterpret_cast<const Value*>(m_bytes.map().data()), size()}; }

private:
    Scratch m_bytes;
};

/// Pieces of text that wait for their turn to be written.
class Spool {
public:
    void add(std::string_view piece);
    /// Shows `visit` all the text, cut only between pieces.
    void read(const std::function<void(std::string_view)>& visit) const;

private:
    Scratch m_bytes;
    std::vector<size_t> m_sizes;
};

} // namespace osmdex
