#include "base/scratch.hpp"

#include "base/error.hpp"

#include <sys/mman.h>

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
        m_tail.reserve(sizeof(m_tail)); // off the string's inner buffer, which would move with it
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

} // namespace osmdex
