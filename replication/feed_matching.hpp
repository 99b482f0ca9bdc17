#pragma once

#include "replication/feed.hpp"
#include "store/store.hpp"

namespace osmdex {

/// What the user has said of one feed, and of the others.
struct FeedClaim {
    SourceNumbers named = {};      ///< the sources that were given this feed by name
    SourceNumbers spoken_for = {}; ///< those that were given another, by name or by their own feed's URL
    bool force = false;            ///< a name holds even if none of the feed's edits lie in that source
};

struct FeedMatch {
    SourceNumbers sources;
    bool is_confirmed = true; ///< false if it is only a guess, as the feed has had no edits to tell by
    bool is_named = false;
    bool is_planet = false;
};

/// The sources that follow the feed already, or whose files name it.
SourceNumbers sources_known_to_follow(const Sources& sources, const std::string& feed_url);

/// Finds the sources that a feed is for. Throws Refusal if it fits none, or if that is in doubt.
FeedMatch match_feed(const Store& store, Feed& feed, const FeedClaim& claim);

/// For a source that changes to this feed: whether the feed has edits from before the source's time that the store
/// lacks. The feed that it followed so far was then another region's, or covered only a part of it.
bool has_missed_edits(const Store& store, Feed& feed, const FeedState& newest, const Source& source);

} // namespace osmdex
