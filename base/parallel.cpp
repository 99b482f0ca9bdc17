#include "base/parallel.hpp"

#include "base/stop.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>

#include <optional>

namespace osmdex {

size_t thread_count() {
    return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

void limit_threads(size_t most) {
    static std::optional<tbb::global_control> limit;
    limit.reset();
    if (most != 0) {
        limit.emplace(tbb::global_control::max_allowed_parallelism, most);
    }
}

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
    tbb::parallel_for(size_t{0}, count, work);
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
    tbb::parallel_pipeline(slots, tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, first) &
                                      tbb::make_filter<size_t, size_t>(tbb::filter_mode::parallel, second) &
                                      tbb::make_filter<size_t, void>(tbb::filter_mode::serial_in_order, write));
}

} // namespace osmdex
