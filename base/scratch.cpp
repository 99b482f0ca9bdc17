#include "base/scratch.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <utility>

namespace osmdex {

void Scratch::spill() {
    if (!m_file) {
        m_file = File::temporary();
    }
    m_file->write(m_tail);
    m_spilled += m_tail.size();
    m_tail.clear();
}

void Scratch::read(uint64_t offset, char* target, size_t size) const {
    if (offset < m_spilled) {
        m_file->read_at(offset, target, size);
    } else {
        m_tail.copy(target, size, offset - m_spilled);
    }
}

std::string_view Scratch::map() {
    if (!m_file) {
        m_tail.reserve(sizeof(std::string)); // off the string's inner buffer, which would move with it
        return m_tail;
    }
    if (!m_mapping) {
        spill();
        m_tail.shrink_to_fit();
        void* start = mmap(nullptr, m_spilled, PROT_READ, MAP_SHARED, m_file->descriptor(), 0);
        if (start == MAP_FAILED) { // NOLINT(performance-no-int-to-ptr): the system's macro
            fail("cannot map a temporary file into memory: {}", system_reason());
        }
        m_mapping.reset(start, [length = m_spilled](void* mapping) { munmap(mapping, length); });
    }
    return {static_cast<const char*>(m_mapping.get()), m_spilled};
}

void Spool::add(std::string_view piece) {
    constexpr size_t enough = size_t{1} << 20U;
    if (m_sizes.empty() || m_sizes.back() >= enough) {
        m_sizes.push_back(0);
    }
    m_sizes.back() += piece.size();
    m_bytes.append(piece);
}

void Spool::read(const std::function<void(std::string_view)>& visit) const {
    std::string text;
    for (uint64_t offset = 0; const size_t size : m_sizes) {
        text.resize(size);
        m_bytes.read(std::exchange(offset, offset + size), text.data(), size);
        visit(text);
    }
}

} // namespace osmdex
