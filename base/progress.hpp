#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace osmdex {

/// How far a long job has come. The job writes it, and a display reads it from another thread.
class Progress {
public:
    enum class Unit { objects, bytes };

    struct Phase {
        std::string name;
        Unit unit = Unit::objects;
        uint64_t total = 0; ///< 0 where unknown
        uint64_t done = 0;
        std::chrono::steady_clock::time_point start;
    };

    void begin(std::string name, uint64_t total = 0, Unit unit = Unit::objects) {
        const std::scoped_lock lock(m_mutex);
        m_phase = {std::move(name), unit, total, 0, std::chrono::steady_clock::now()};
        m_done = 0;
    }

    void advance(uint64_t amount) { m_done += amount; }

    Phase current() const {
        const std::scoped_lock lock(m_mutex);
        Phase phase = m_phase;
        phase.done = m_done;
        return phase;
    }

private:
    mutable std::mutex m_mutex;
    Phase m_phase;
    std::atomic<uint64_t> m_done = 0;
};

} // namespace osmdex
