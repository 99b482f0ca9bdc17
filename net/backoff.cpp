#include "net/backoff.hpp"

#include "base/stop.hpp"

#include <random>

namespace osmdex {

bool Backoff::wait(Duration least) {
    const auto moment = std::chrono::steady_clock::now();
    if (m_failures++ == 0) {
        m_first_failure = moment;
    }
    const Duration left = m_patience - std::chrono::duration_cast<Duration>(moment - m_first_failure);
    if (left.count() <= 0 || least > left) {
        return false;
    }
    // Doubling from 0.1 s to 13 s, with jitter so that workers do not all come back at once.
    const int64_t ceiling = int64_t{100} << std::min(m_failures - 1, 7);
    std::random_device random;
    const Duration jittered(std::uniform_int_distribution<int64_t>(ceiling / 2, ceiling)(random));
    pause_for(std::max(least, std::min(jittered, left)));
    return true;
}

} // namespace osmdex
