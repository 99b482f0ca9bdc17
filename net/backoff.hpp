#pragma once

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/units.hpp"

namespace osmdex {

/// Spaces out the retries of one piece of work, and says when to give up.
class Backoff {
public:
    /// Gives up `patience` after the first failure.
    explicit Backoff(Duration patience) : m_patience(patience) {}

    /// Call after a failure. Waits, for at least `least`, and returns true; or returns false if patience is spent.
    bool wait(Duration least = {});

    int failures() const { return m_failures; }

private:
    Duration m_patience;
    std::chrono::steady_clock::time_point m_first_failure;
    int m_failures = 0;
};

/// Calls `attempt` until it throws no Outage, and returns its result. Once `patience` is spent, the last Outage is
/// thrown.
template <typename Attempt>
auto with_retries(Duration patience, const Attempt& attempt) {
    for (Backoff backoff(patience);;) {
        try {
            return attempt();
        } catch (const Outage& outage) {
            if (!backoff.wait(outage.retry_after)) {
                throw;
            }
            log::debug("trying again: {}", outage.what());
        }
    }
}

} // namespace osmdex
