#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace osmdex {

/// Runs jobs that wait on the network, a few at a time, with as many again waiting. The first to throw ends the rest.
class WorkQueue {
public:
    explicit WorkQueue(size_t width) : m_width(width) {}
    /// Drops the jobs that have not begun, and waits for the others.
    ~WorkQueue();

    /// Waits while the queue is full. Throws what a job threw.
    void submit(std::function<void()> job);

    /// Waits for all jobs. Throws what a job threw.
    void flush();

    /// Whether running jobs should give up.
    bool closing() const { return m_closing; }

private:
    void work();

    size_t m_width;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<std::function<void()>> m_jobs;
    size_t m_unfinished = 0;
    std::exception_ptr m_failure;
    std::atomic<bool> m_closing = false;
    std::vector<std::jthread> m_workers;
};

} // namespace osmdex
