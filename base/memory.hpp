#pragma once

#include <atomic>
#include <cstdint>

namespace osmdex {

/// The heap that sort buffers, caches and batches share. What does not fit goes to disk or is read again.
inline std::atomic<uint64_t>& memory_budget() {
    static std::atomic<uint64_t> bytes = uint64_t{2} << 30U;
    return bytes;
}

} // namespace osmdex
