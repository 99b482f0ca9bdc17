#pragma once

#include "changesets/publisher.hpp"
#include "changesets/sequence_queue.hpp"

namespace osmdex {

/// Publishes the sequences of a queue from a store, which it only reads. Any number may run on the store's host.
class Worker {
public:
    Worker(Path store, const std::string& queue_url, const PublishOptions& options);

    /// Works until the queue has nothing that the store has applied, and then looks at what has been waiting.
    /// Throws Outage for a fault that may pass.
    void work(Revisit revisit);

    /// Says what has been done. Throws if a sequence had to be dropped.
    void report();

private:
    bool publish_next();
    void revisit_waiting(Publisher& publisher, Revisit revisit);

    Path m_store;
    SequenceQueue m_queue;
    std::vector<std::unique_ptr<Publisher>> m_publishers;
    uint64_t m_dropped = 0;
};

} // namespace osmdex
