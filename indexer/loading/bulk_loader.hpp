#pragma once

#include "base/work_queue.hpp"
#include "indexer/client/cluster.hpp"

#include <set>

namespace osmdex {

struct BulkOptions {
    size_t request_bytes = size_t{2} << 20U;
    size_t connections = 3;
};

/// A document that the server will never take as it is.
struct Rejection {
    std::string index;
    std::string id;
    std::string reason;
    int earlier_refusals = 0; ///< of its shape, each of which was mended
};

/// Sends bulk actions concurrently, in requests of a set size and under bounded memory. It reads the replies item
/// by item, sends again what may pass, and lets its caller mend a document whose shape is refused.
class BulkLoader {
public:
    /// Called from one thread at a time. What they throw ends the load.
    struct Listener {
        std::function<void(const Rejection&)> rejected;
        /// Gets the refusal of a shape, and returns the document to send instead; empty if there is none.
        std::function<std::string(const Rejection&)> mend = {};
    };

    BulkLoader(Cluster& cluster, const BulkOptions& options, Listener listener);

    /// Queues whole actions in the bulk format, for those that name none to the alias `target`. Waits while the
    /// queue is full, and throws once the load has failed.
    void add(const std::string& target, std::string_view actions);

    /// Waits until the server has answered for everything.
    void flush();
    /// How many of the bytes added, from the first on, the server has answered for.
    uint64_t settled_bytes();

private:
    struct Request {
        std::string target;
        std::string body;
    };

    void shrink_requests(size_t for_good_to);
    void enqueue();

    Cluster& m_cluster;
    BulkOptions m_options;
    Listener m_listener;
    Request m_filling;
    std::atomic<size_t> m_request_bytes; ///< shrinks when the server asks for less, and grows back

    std::mutex m_mutex;
    uint64_t m_queued_bytes = 0;
    std::set<uint64_t> m_unsettled; ///< where each open request starts
    WorkQueue m_requests;

    class Delivery;
};

} // namespace osmdex
