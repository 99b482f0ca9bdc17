#pragma once

#include "pipeline/search.hpp"
#include "server/http_server.hpp"

namespace osmdex {

/// `/api`, `/structured`, `/reverse` and `/status`, as the geocoder Photon has them. `searcher` must outlive them.
Routes photon_routes(Searcher& searcher);

} // namespace osmdex
