#pragma once

#include "replication/follower.hpp"
#include "store/store.hpp"

#include <thread>

namespace httplib {
class Server;
}

namespace osmdex {

/// Serves Prometheus metrics at /metrics and a health check at /health while it lives.
class Monitor {
public:
    /// `address` is `[HOST:]PORT`; the host is loopback unless given.
    Monitor(const std::string& address, const Store& store, const Follower& follower);
    ~Monitor();

private:
    std::unique_ptr<httplib::Server> m_server;
    std::atomic<bool> m_ended = false;
    std::jthread m_thread;
};

} // namespace osmdex
