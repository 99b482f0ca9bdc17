#pragma once

#include "base/context.hpp"

#include <cstddef>
#include <functional>
#include <vector>

namespace osmdex {

/// Calls `work` so that oneTBB's algorithms in it use no more cores than the current context allows.
void within_thread_limit(const std::function<void()>& work);

/// Calls `work` with each number below `count`, on all cores.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

namespace detail {
void run_pipeline(size_t slots, const std::function<bool(size_t)>& read, const std::function<void(size_t)>& work,
                  const std::function<void(size_t)>& write);
} // namespace detail

/// Passes a stream of jobs through three steps: `read` (one at a time, until it returns false), `work` (on all
/// cores) and `write` (one at a time, in the order read). Jobs live in a few `Slot`s, made from `arguments` and
/// used again and again, which bounds the memory and lets them keep their buffers.
template <typename Slot, typename Read, typename Work, typename Write, typename... Arguments>
void run_pipeline(Read read, Work work, Write write, const Arguments&... arguments) {
    const size_t count = 2 * thread_count() + 2;
    std::vector<Slot> slots;
    slots.reserve(count);
    for (size_t i = 0; i < count; ++i) {
        slots.emplace_back(arguments...);
    }
    detail::run_pipeline(
        count, [&](size_t i) { return read(slots[i]); }, [&](size_t i) { work(slots[i]); },
        [&](size_t i) { write(slots[i]); });
}

} // namespace osmdex
