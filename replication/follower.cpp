#include "replication/follower.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"

#include <thread>

namespace osmdex {

void Follower::wake() {
    const std::scoped_lock lock(m_mutex);
    ++m_wakes;
    m_changed.notify_all();
}

std::map<std::string, std::string> Follower::health() const {
    const std::scoped_lock lock(m_mutex);
    return m_health;
}

bool Follower::attempt(const std::string& task, const std::function<void()>& work) {
    std::string reason;
    std::exception_ptr fatal;
    try {
        work();
    } catch (const Interrupted&) {
        return false;
    } catch (const Outage& outage) {
        reason = outage.what();
        fatal = m_interval ? nullptr : std::current_exception();
    } catch (const std::exception& error) {
        reason = error.what();
        fatal = std::current_exception();
    }
    const std::scoped_lock lock(m_mutex);
    const std::string before = std::exchange(m_health[task], reason);
    if (fatal && m_failure) {
        log::error("{}", reason);
    } else if (fatal) {
        m_failure = fatal;
    } else if (reason.empty() && !before.empty()) {
        log::info("{}: working again", task);
    } else if (reason != before) {
        log::warning("{}: {}; trying again until it works", task, reason);
    }
    if (fatal && m_interval) {
        Context::current().cancel();
    }
    return reason.empty();
}

void Follower::rest(Duration duration, const std::function<bool()>& woken) {
    // A signal cannot notify, so look up now and then.
    constexpr Duration step(100);
    const auto end = std::chrono::steady_clock::now() + duration;
    std::unique_lock lock(m_mutex);
    while (!stop_requested() && !(woken && woken()) && std::chrono::steady_clock::now() < end) {
        m_changed.wait_until(lock, std::min(end, std::chrono::steady_clock::now() + step));
    }
}

Duration Follower::pause_after(int failures) const {
    return std::min(*m_interval, Duration(500 << std::min(failures, 7)));
}

void Follower::run_output(Output& output) {
    for (int failures = 0; !stop_requested();) {
        std::unique_lock lock(m_mutex);
        const uint64_t seen = m_wakes;
        const bool is_last = m_inputs_done;
        lock.unlock();
        const auto work = [&] {
            output.catch_up();
            if (is_last) {
                output.finish();
            }
            if (const std::string delay = output.delay(); !delay.empty() && (is_last || m_interval)) {
                throw Outage(delay);
            }
        };
        if (attempt(output.name(), work)) {
            if (is_last) {
                return;
            }
            failures = 0;
            rest(m_interval.value_or(std::chrono::hours(1)), [&] { return m_wakes != seen; });
        } else if (m_interval) {
            rest(pause_after(++failures));
        } else {
            return;
        }
    }
}

void Follower::run_input(const Input& input) {
    for (int failures = 0; !stop_requested();) {
        failures = attempt(input.name, input.advance) ? 0 : failures + 1;
        if (!m_interval) {
            return;
        }
        rest(failures == 0 ? *m_interval : pause_after(failures));
    }
}

void Follower::run(const std::vector<Input>& inputs, const std::vector<std::unique_ptr<Output>>& outputs) {
    // A failure cancels all the tasks, which must not reach the caller's other work.
    Context::current().subjob().run([&] { run_tasks(inputs, outputs); });
}

void Follower::run_tasks(const std::vector<Input>& inputs, const std::vector<std::unique_ptr<Output>>& outputs) {
    const Context& context = Context::current();
    std::vector<std::jthread> output_threads;
    output_threads.reserve(outputs.size());
    for (const auto& output : outputs) {
        output_threads.emplace_back([&] { context.run([&] { run_output(*output); }); });
    }
    std::vector<std::jthread> input_threads;
    input_threads.reserve(inputs.size());
    for (const Input& input : inputs) {
        input_threads.emplace_back([&] { context.run([&] { run_input(input); }); });
    }
    input_threads.clear();
    if (!m_interval) {
        const std::scoped_lock lock(m_mutex);
        m_inputs_done = true;
    }
    wake();
    output_threads.clear();
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    if (!m_interval) {
        throw_if_stopped(); // a follower ends that way, but a single pass is then unfinished
    }
}

} // namespace osmdex
