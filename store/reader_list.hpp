#pragma once

#include "base/file.hpp"
#include "base/time.hpp"

#include <vector>

/// Who is reading a store, for `osmdex status`. Nothing else depends on it.
///
/// A reader may not be allowed to write, so it shows itself by a shared lock on one byte of the store's folder. The
/// number of that byte says who it is. The system drops the lock however the process ends.
namespace osmdex {

struct ActiveReader {
    Time since = 0;
    int process = 0; ///< its id in its own container
};

/// Lists the caller as a reader while the result lives.
File announce_reader(const Path& folder);
/// Oldest first.
std::vector<ActiveReader> list_readers(const Path& folder);

} // namespace osmdex
