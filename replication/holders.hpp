#pragma once

#include "replication/diff.hpp"
#include "store/editor.hpp"

namespace osmdex {

enum class Holders {
    agree,
    keep_it, ///< the change is a deletion, but a source that the diff is not for still holds the object
};

/// Makes the diff's sources take hold of the change's object or, for a deletion, let go of it.
Holders update_holders(const Object& change, const Diff& diff, StoreEditor& store);

} // namespace osmdex
