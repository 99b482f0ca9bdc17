#pragma once

#include "geometry/region.hpp"
#include "replication/diff.hpp"
#include "store/editor.hpp"

#include <set>

namespace osmdex {

/// The objects of a diff that a regional store takes: those that it holds already, nodes inside the region, ways
/// with a node inside, the nodes of all those ways, and relations with a member in the store.
std::set<ObjectId> select_in_region(const Diff& diff, const Region& region, StoreEditor& store);

/// Whether the diff has the marks of the planet's feed: most of its nodes lie where the store has none, all over
/// the map.
bool covers_far_more(const Diff& diff, const Extent& extent);

/// Throws the Refusal for such a diff or feed, in a store that has no region.
[[noreturn]] void refuse_planet(const std::string& name);

} // namespace osmdex
