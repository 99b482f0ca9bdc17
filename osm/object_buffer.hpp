#pragma once

#include "osm/object.hpp"

#include <memory>
#include <memory_resource>
#include <vector>

namespace osmdex {

/// Owns a list of objects and all that they point to. That data stays in place when the buffer grows or moves.
class ObjectBuffer {
public:
    ObjectBuffer() : ObjectBuffer(16384) {}
    /// `first_allocation` is the room that it takes for text and lists as soon as there are any.
    explicit ObjectBuffer(size_t first_allocation)
        : m_arena(std::make_unique<std::pmr::monotonic_buffer_resource>(first_allocation)) {}

    std::vector<Object> objects;

    /// Appends a deep copy.
    Object& add(const Object& object);

    /// Makes a deep copy that stays in place, and is not listed in `objects`.
    Versions keep(Versions versions);

    std::string_view copy(std::string_view text) {
        const auto target = allocate<char>(text.size());
        std::ranges::copy(text, target.begin());
        return {target.data(), target.size()};
    }

    /// Room for the caller to fill.
    template <typename Value>
    std::span<Value> allocate(size_t count) {
        if (count == 0) {
            return {};
        }
        return {static_cast<Value*>(m_arena->allocate(count * sizeof(Value), alignof(Value))), count};
    }

    void clear() {
        objects.clear();
        m_arena->release();
    }

private:
    std::unique_ptr<std::pmr::monotonic_buffer_resource> m_arena;
};

} // namespace osmdex
