#include "base/work_queue.hpp"

#include "base/context.hpp"

namespace osmdex {

WorkQueue::~WorkQueue() {
    const std::scoped_lock lock(m_mutex);
    m_closing = true;
    m_changed.notify_all();
}

void WorkQueue::submit(std::function<void()> job) {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] { return m_jobs.size() < m_width || m_failure; });
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    m_jobs.push_back(std::move(job));
    if (++m_unfinished > m_workers.size() && m_workers.size() < m_width) {
        m_workers.emplace_back([this, context = Context::current()] { context.run([&] { work(); }); });
    }
    m_changed.notify_all();
}

void WorkQueue::flush() {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] { return m_unfinished == 0 || m_failure; });
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

void WorkQueue::work() {
    std::unique_lock lock(m_mutex);
    while (true) {
        m_changed.wait(lock, [&] { return !m_jobs.empty() || m_closing; });
        if (m_closing) {
            return;
        }
        const std::function<void()> job = std::move(m_jobs.front());
        m_jobs.pop_front();
        m_changed.notify_all();
        lock.unlock();
        std::exception_ptr failure;
        try {
            job();
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        if (failure && !m_failure) {
            m_failure = failure;
            m_closing = true;
        }
        --m_unfinished;
        m_changed.notify_all();
    }
}

} // namespace osmdex
