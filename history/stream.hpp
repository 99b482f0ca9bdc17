#pragma once

#include "base/context.hpp"
#include "base/stop.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <iterator>
#include <mutex>
#include <thread>
#include <vector>

namespace osmdex {

/// A range that other threads fill, never far ahead of its reader. Dropping it ends their work.
template <typename Value>
class Stream {
public:
    using Push = std::function<void(std::vector<Value>)>;
    using Produce = std::function<void(const Push&, const std::stop_token& dropped)>;

    /// `produce` runs on a thread of its own. What it throws is thrown to the reader.
    explicit Stream(Produce produce)
        : m_producer(in_this_context(
              [this, produce = std::move(produce)](const std::stop_token& stop) { run(produce, stop); })) {}

    class Iterator {
    public:
        using value_type = Value;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(Stream* stream = nullptr) : m_stream(stream) {}
        typename std::vector<Value>::const_reference operator*() const { return m_stream->m_chunk[m_stream->m_next]; }
        Iterator& operator++() {
            ++m_stream->m_next;
            m_stream->fill();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return m_stream->m_next == m_stream->m_chunk.size(); }

    private:
        Stream* m_stream;
    };
    Iterator begin() {
        fill();
        return Iterator(this);
    }
    std::default_sentinel_t end() const { return {}; }

private:
    static constexpr size_t chunks_ahead = 4;

    void run(const Produce& produce, const std::stop_token& stop) {
        std::exception_ptr failure;
        try {
            const Push push = [&](std::vector<Value> chunk) {
                std::unique_lock lock(m_mutex);
                m_changed.wait(lock, stop, [&] { return m_ready.size() < chunks_ahead; });
                if (stop.stop_requested()) {
                    throw Interrupted();
                }
                if (!chunk.empty()) {
                    m_ready.push_back(std::move(chunk));
                    m_changed.notify_all();
                }
            };
            produce(push, stop);
        } catch (...) {
            failure = std::current_exception();
        }
        const std::scoped_lock lock(m_mutex);
        m_failure = std::move(failure);
        m_ended = true;
        m_changed.notify_all();
    }

    /// Waits for the next value or the end.
    void fill() {
        if (m_next < m_chunk.size()) {
            return;
        }
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_ended || !m_ready.empty(); });
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        if (m_ready.empty()) {
            return;
        }
        m_chunk = std::move(m_ready.front());
        m_next = 0;
        m_ready.pop_front();
        m_changed.notify_all();
    }

    std::vector<Value> m_chunk;
    size_t m_next = 0;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<std::vector<Value>> m_ready;
    std::exception_ptr m_failure;
    bool m_ended = false;
    std::jthread m_producer;
};

} // namespace osmdex
