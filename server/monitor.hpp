#pragma once

#include "replication/follower.hpp"
#include "server/http_server.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Prometheus metrics at `/metrics`, and a health check at `/health`. Both arguments must outlive them.
Routes monitor_routes(const Store& store, const Follower& follower);

} // namespace osmdex
