#pragma once

#include "base/json.hpp"

#include <chrono>

/// A load marks its indices with a lease, so that another run can tell it from the leftovers of a dead one.
namespace osmdex {

inline constexpr std::chrono::seconds lease_renewal(60);

/// Names this process and the present time.
Json new_lease();

/// On the holder's own machine this is exact. Elsewhere a lease holds until ten renewals have been missed.
bool lease_is_live(const Json& lease);

} // namespace osmdex
