#pragma once

#include "base/file.hpp"

#include <cstdint>

/// The jobs of `osmdex store`.
namespace osmdex {

/// Reads every byte of a store and decodes every object. Throws if anything is damaged, and otherwise returns the
/// store's size. A writer may be running.
uint64_t run_store_check(const Path& folder);

struct SizeChange {
    uint64_t before = 0;
    uint64_t after = 0;
};
SizeChange run_store_compact(const Path& folder);

/// Returns whether the store had an older format.
bool run_store_migrate(const Path& folder);

/// Makes `destination` a store that is as `folder` was at one commit, and returns that commit. A writer may be running.
/// A store that `replace` lets it replace stays whole until the new one is.
uint32_t run_store_backup(const Path& folder, const Path& destination, bool replace);

} // namespace osmdex
