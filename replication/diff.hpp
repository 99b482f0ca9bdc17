#pragma once

#include "input/osm_reader.hpp"
#include "replication/feed.hpp"
#include "store/sources.hpp"

namespace osmdex {

/// One change file, read whole, so that a damaged one is never half applied.
struct Diff {
    std::string name;
    ObjectBuffer buffer; ///< by type, id and version
    std::optional<FeedState> state;
    bool from_feed = false;
    SourceNumbers sources;    ///< those that it is for; for a loose file, empty unless the user named one
    bool from_editor = false; ///< its edits were never uploaded, so they have no version numbers of their own
    std::string generator;    ///< the program that wrote it, if it says
    Time newest_edit = 0;
    uint64_t redated = 0;    ///< changes whose timestamps could not be true
    std::string fingerprint; ///< of its content, whatever the format

    std::span<const Object> objects() const { return buffer.objects; }

    /// Restores the order of `buffer`.
    void sort();

    static Diff read(const InputFile& input);

    /// Reads a file that the user names, and the state file beside it if there is one.
    static Diff read_loose(const InputFile& input, const Path& path);

    /// Makes it a feed's diff. Without a state file of its own, it is no later than the feed's `newest` state.
    void assign_to_feed(int64_t sequence, const std::optional<FeedState>& own_state, const FeedState& newest);
};

} // namespace osmdex
