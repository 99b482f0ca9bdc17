#pragma once

#include "store/store.hpp"

namespace osmdex {

/// Writes the store anew, without the versions, commits and links that its retention no longer needs. Readers go on
/// meanwhile. Throws Refusal if the disk has no room for the second copy.
void compact(const Store& store);

/// Does so once there is enough to drop that the work stays in proportion to the updates that left it.
void compact_if_due(const Store& store);

} // namespace osmdex
