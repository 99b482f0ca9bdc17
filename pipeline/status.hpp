#pragma once

#include "store/store.hpp"

namespace osmdex {

/// Where a store and its outputs stand, as `osmdex status --json` prints it.
Json store_status(const Store& store);

} // namespace osmdex
