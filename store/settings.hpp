#pragma once

#include "geometry/region.hpp"
#include "store/records.hpp"

/// What a store remembers of which edits it takes, and for how long it keeps them.
namespace osmdex {

std::optional<Region> read_region(const Transaction& transaction);
void write_region(Transaction& transaction, const std::optional<Region>& region);

/// The retention that the user chose or, failing that, one that is not a plain extract's default.
std::optional<Time> read_retention(const Transaction& transaction);
void write_retention(Transaction& transaction, Time keep_history);

} // namespace osmdex
