#pragma once

#include "base/memory.hpp"
#include "base/progress.hpp"

#include <memory>

namespace osmdex {

/// What one job may use, whether it is to stop, and how far it has come. Copies stand for the same job.
///
/// Code finds its job's context with `current()`, so that it need not be handed through every call. Work that is given
/// to another thread must take it along: the functions of base/parallel.hpp and WorkQueue do, and `in_this_context`
/// does for any other.
class Context {
public:
    /// For a new job, with the limits of the current context. Cancelling that one cancels this one too.
    Context();

    /// That of the job which this thread works for or, outside any, the process's default.
    static const Context& current();
    static const Context& process_default();

    /// For a part of this job that can be cancelled by itself. Its progress is this job's.
    Context subjob() const;

    /// Calls `work` in this context.
    template <typename Work>
    decltype(auto) run(Work&& work) const {
        const Entered entered(*this);
        return std::forward<Work>(work)();
    }

    MemoryBudget memory() const;
    void limit_memory(uint64_t bytes) const;

    /// How many cores it may use.
    size_t threads() const;

    /// 0 stands for all.
    void limit_threads(size_t most) const;

    /// Makes the job throw Interrupted soon. Any thread may call it, and so may a signal handler.
    void cancel() const;
    bool is_cancelled() const;

    Progress& progress() const;

private:
    struct Job;

    /// Makes a context this thread's current one while it lives.
    class Entered {
    public:
        explicit Entered(const Context& context);
        Entered(const Entered&) = delete;
        Entered& operator=(const Entered&) = delete;
        ~Entered();

    private:
        const Context* m_outer;
    };

    explicit Context(std::shared_ptr<Job> job) : m_job(std::move(job)) {}

    std::shared_ptr<Job> m_job;
};

/// A function that calls `work` in the current context, on whichever thread it is called.
template <typename Work>
auto in_this_context(Work work) {
    return [context = Context::current(), work = std::move(work)](auto&&... arguments) {
        return context.run([&] { return work(std::forward<decltype(arguments)>(arguments)...); });
    };
}

// Short forms for the current context.

inline MemoryBudget memory_budget() {
    return Context::current().memory();
}

inline size_t thread_count() {
    return Context::current().threads();
}

inline Progress& progress() {
    return Context::current().progress();
}

/// Caps the threads of the process's default context, and so of the jobs that are made from it later; 0 lifts the cap.
inline void limit_threads(size_t most) {
    Context::process_default().limit_threads(most);
}

} // namespace osmdex
