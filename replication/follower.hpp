#pragma once

#include "base/time.hpp"
#include "base/units.hpp"

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace osmdex {

/// Something that follows a store's commits under a cursor of its own.
class Output {
public:
    virtual ~Output() = default;

    virtual std::string name() const = 0;

    /// Deals with all that is committed, and with whatever else has come due. It is safe to repeat after a failure.
    /// Throws Outage for a fault that may pass.
    virtual void catch_up() = 0;

    /// Why some work had to be put off, although the cursor has moved on; empty if none had.
    virtual std::string delay() const { return {}; }

    /// Called once, when a run that does not follow has caught up. Throws if work is left undone.
    virtual void finish() {}
};

/// Runs the feeds and the outputs side by side, so that none holds up another.
class Follower {
public:
    /// With `interval`, it polls that often until it is stopped, and rides out outages. Without, it makes one pass.
    explicit Follower(std::optional<Duration> interval) : m_interval(interval) {}

    /// Tells the outputs that there is a new commit.
    void wake();

    /// What makes commits: a feed, or some files.
    struct Input {
        std::string name;
        std::function<void()> advance;
    };

    /// Throws the first failure, after the others have done what they can.
    void run(const std::vector<Input>& inputs, const std::vector<std::unique_ptr<Output>>& outputs);

    /// The latest failure of each task (an input or an output) that is failing now; empty for one that is well.
    std::map<std::string, std::string> health() const;

private:
    /// Returns whether `work` succeeded.
    bool attempt(const std::string& task, const std::function<void()>& work);
    void run_tasks(const std::vector<Input>& inputs, const std::vector<std::unique_ptr<Output>>& outputs);
    void run_input(const Input& input);
    void run_output(Output& output);

    /// Waits for `duration`, for the run to end or, with `woken`, for that to hold.
    void rest(Duration duration, const std::function<bool()>& woken = nullptr);
    Duration pause_after(int failures) const;

    std::optional<Duration> m_interval;
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    uint64_t m_wakes = 0;
    bool m_inputs_done = false;
    std::exception_ptr m_failure;
    std::map<std::string, std::string> m_health;
};

} // namespace osmdex
