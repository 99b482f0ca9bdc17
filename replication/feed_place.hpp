#pragma once

#include "replication/feed.hpp"
#include "store/sources.hpp"

namespace osmdex {

/// The last diff of `feed` that a source has. Its recorded place is trusted only if the feed's state files agree with
/// it, and is otherwise found by time. Throws Refusal if edits would be missed.
///
/// `prefix` is what goes before the number in the `--after-sequence` that a message suggests.
FeedState find_place(Feed& feed, const FeedState& newest, const Source& source, const std::string& prefix);

} // namespace osmdex
