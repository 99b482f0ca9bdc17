#include "base/context.hpp"

#include <tbb/info.h>
#include <utility>

namespace osmdex {
namespace {

thread_local const Context* entered_context = nullptr;

} // namespace

struct Context::Job {
    std::shared_ptr<const Job> parent;
    std::atomic<uint64_t> memory = MemoryBudget().total;
    std::atomic<size_t> threads = 0;
    std::atomic<bool> is_cancelled = false;
    std::shared_ptr<Progress> progress = std::make_shared<Progress>();
};

Context::Context() : m_job(std::make_shared<Job>()) {
    m_job->parent = current().m_job;
    m_job->memory = m_job->parent->memory.load();
    m_job->threads = m_job->parent->threads.load();
}

const Context& Context::current() {
    return entered_context != nullptr ? *entered_context : process_default();
}

const Context& Context::process_default() {
    // Never destroyed, as a signal may still arrive while the process ends.
    static const Context* const context = new Context(std::make_shared<Job>());
    return *context;
}

Context Context::subjob() const {
    Context own = run([] { return Context(); });
    own.m_job->progress = m_job->progress;
    return own;
}

MemoryBudget Context::memory() const {
    return {m_job->memory};
}

void Context::limit_memory(uint64_t bytes) const {
    m_job->memory = bytes;
}

size_t Context::threads() const {
    static const size_t cores = tbb::info::default_concurrency();
    const size_t limit = m_job->threads;
    return limit != 0 ? limit : cores;
}

void Context::limit_threads(size_t most) const {
    m_job->threads = most;
}

void Context::cancel() const {
    m_job->is_cancelled = true;
}

bool Context::is_cancelled() const {
    for (const Job* job = m_job.get(); job != nullptr; job = job->parent.get()) {
        if (job->is_cancelled) {
            return true;
        }
    }
    return false;
}

Progress& Context::progress() const {
    return *m_job->progress;
}

Context::Entered::Entered(const Context& context) : m_outer(std::exchange(entered_context, &context)) {}

Context::Entered::~Entered() {
    entered_context = m_outer;
}

} // namespace osmdex
