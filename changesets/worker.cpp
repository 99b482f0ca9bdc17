#include "changesets/worker.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"

namespace osmdex {

Worker::Worker(Path store, const std::string& queue_url, const PublishOptions& options)
    : m_store(std::move(store)), m_queue(queue_url, options.timeout), m_publishers(make_publishers(options)) {}

// A file never replaces one that knows more, so workers write them side by side. OSMCha keeps whatever arrives last, so
// its posts wait in the list, which one worker at a time goes through with the newest state of the store.
bool Worker::publish_next() {
    const Store store(m_store, Access::read); // anew each time, as an import may have replaced it
    const Snapshot snapshot(store);
    const auto sequence = m_queue.claim(snapshot.state().sources.highest_sequence());
    if (!sequence) {
        return false;
    }
    const auto commit = find_sequence(snapshot, *sequence);
    if (!commit) {
        log::error("sequence {} is dropped from the queue: the store in {} never applied it, or has pruned it",
                   *sequence, m_store.string());
        ++m_dropped;
    }
    for (size_t i = 0; commit && i < m_publishers.size(); ++i) {
        Publisher& publisher = *m_publishers[i];
        Waiting waiting;
        if (publisher.needs_turns()) {
            std::ranges::for_each(commit->changesets,
                                  [&](uint32_t id) { waiting[id] = {commit->number, now(), 0, *sequence}; });
        } else {
            waiting = m_queue.read_waiting(publisher.name());
            std::erase_if(waiting, [&](const auto& entry) {
                return !std::ranges::binary_search(commit->changesets, entry.first);
            });
            publisher.publish(snapshot, commit->changesets, {}, waiting);
        }
        // Only the worker whose turn it is removes any. It may have just done so, hence unchanged ones are written too.
        const File turn = locked(store.folder().manifest_file());
        m_queue.write_waiting(publisher.name(), {}, waiting);
    }
    m_queue.finish(*sequence);
    log::debug("finished sequence {}", *sequence);
    return true;
}

void Worker::revisit_waiting(Publisher& publisher, Revisit revisit) {
    const Store store(m_store, Access::read);
    const File turn = locked(store.folder().manifest_file());
    const Waiting before = m_queue.read_waiting(publisher.name());
    if (const auto ids = ids_to_revisit(before, revisit); !ids.empty()) {
        Waiting waiting = before;
        publisher.publish(Snapshot(store), {}, ids, waiting);
        m_queue.write_waiting(publisher.name(), before, waiting);
    }
}

void Worker::work(Revisit revisit) {
    constexpr int sequences_between_revisits = 20;
    for (bool more = true; more;) {
        for (int done = 0; done < sequences_between_revisits && (more = publish_next()); ++done) {
            throw_if_stopped();
        }
        for (const auto& publisher : m_publishers) {
            revisit_waiting(*publisher, more ? Revisit::due : revisit);
        }
    }
    for (const auto& publisher : m_publishers) {
        if (!publisher->delay.empty()) {
            throw Outage(std::exchange(publisher->delay, ""));
        }
    }
}

void Worker::report() {
    for (const auto& publisher : m_publishers) {
        publisher->report(m_queue.read_waiting(publisher->name()));
    }
    if (m_dropped > 0) {
        fail("{} sequences were dropped, as the store does not have them; --store must be that of the `osmdex update` "
             "that fills the queue",
             m_dropped);
    }
}

} // namespace osmdex
