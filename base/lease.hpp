#pragma once

#include "base/json.hpp"

#include <chrono>

/// A process marks its work with a lease, so that another can tell it from the leftovers of a dead one.
namespace osmdex {

inline constexpr std::chrono::seconds lease_renewal(60);

/// Names this process and the present time.
Json new_lease();

bool lease_is_own(const Json& lease);

/// On the holder's own machine this is exact. Elsewhere a lease holds until ten renewals have been missed.
bool lease_is_live(const Json& lease);

} // namespace osmdex
