#pragma once

#include "mapping/document.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Sets of boxes. An object matters only if it reaches into at least one box of every set.
using Confines = std::vector<std::vector<Box>>;

/// A sorted list of a store's objects that may matter, as of any time. Nothing if there are no confines, or if they are
/// so wide that it is better to read all objects.
std::optional<std::vector<ObjectId>> objects_within(const Snapshot& store, const Confines& confines,
                                                    const Selection& selection);

} // namespace osmdex
