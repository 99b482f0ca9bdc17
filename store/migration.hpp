#pragma once

#include "store/folder.hpp"

namespace osmdex {

/// Brings a store of an older format up to date, and returns whether it was one. The folder must be open for writing.
/// The old store stays whole until the new one takes its place, in one step.
bool migrate(const StoreFolder& folder);

} // namespace osmdex
