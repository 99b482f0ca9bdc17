#include "base/parallel.hpp"

#include "base/stop.hpp"

#include <atomic>
#include <future>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace osmdex {

// An arena for each call, and not for each job: in a shared one that is full, a follower's output that waits for its
// server would hold up the others.
void within_thread_limit(const std::function<void()>& work) {
    const auto limit = static_cast<int>(thread_count());
    if (limit >= tbb::this_task_arena::max_concurrency()) {
        // While it waits, this thread must not take on another job's work, which may block for as long as it likes.
        tbb::this_task_arena::isolate(work);
    } else {
        tbb::task_arena(limit).execute(work);
    }
}

#ifndef __SANITIZE_THREAD__

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
    within_thread_limit([&] { tbb::parallel_for(size_t{0}, count, in_this_context(std::cref(work))); });
}

void detail::run_pipeline(size_t slots, const std::function<bool(size_t)>& read,
                          const std::function<void(size_t)>& work, const std::function<void(size_t)>& write) {
    size_t started = 0;
    // Jobs leave in order and at most `slots` are under way, so the next slot in turn is always free.
    const auto first = [&](tbb::flow_control& control) {
        throw_if_stopped();
        const size_t slot = started++ % slots;
        if (!read(slot)) {
            control.stop();
        }
        return slot;
    };
    const auto second = [&](size_t slot) {
        work(slot);
        return slot;
    };
    within_thread_limit([&] {
        tbb::parallel_pipeline(
            slots,
            tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, in_this_context(first)) &
                tbb::make_filter<size_t, size_t>(tbb::filter_mode::parallel, in_this_context(second)) &
                tbb::make_filter<size_t, void>(tbb::filter_mode::serial_in_order, in_this_context(std::cref(write))));
    });
}

#else

// ThreadSanitizer cannot see how the system's oneTBB hands work over, so it gets the same from plain threads.

extern "C" const char* __tsan_default_suppressions() {
    // A sort still runs on oneTBB. cpp-httplib is not instrumented either, so the guards of its statics are not seen.
    return "race:tbb::\nrace:libcpp-httplib.so\n";
}

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> threads(std::min(count, thread_count()));
    for (auto& thread : threads) {
        thread = std::async(std::launch::async, in_this_context([&] {
                                for (size_t i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
                                    work(i);
                                }
                            }));
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

void detail::run_pipeline(size_t slots, const std::function<bool(size_t)>& read,
                          const std::function<void(size_t)>& work, const std::function<void(size_t)>& write) {
    std::mutex reading;
    size_t started = 0;
    bool has_ended = false;
    std::atomic<size_t> written = 0;
    constexpr size_t failed = SIZE_MAX;
    const auto run_job = [&] {
        std::unique_lock lock(reading);
        throw_if_stopped();
        const size_t job = started++;
        if (std::exchange(has_ended, true) || !read(job % slots)) {
            return false;
        }
        has_ended = false;
        lock.unlock();
        work(job % slots);
        size_t turn = 0;
        while ((turn = written) < job) {
            written.wait(turn);
        }
        if (turn != failed) {
            write(job % slots);
            written.compare_exchange_strong(turn, job + 1);
            written.notify_all();
        }
        return turn != failed;
    };
    parallel_for(thread_count(), [&](size_t) {
        try {
            while (run_job()) {
            }
        } catch (...) {
            written = failed;
            written.notify_all();
            throw;
        }
    });
}

#endif

} // namespace osmdex
