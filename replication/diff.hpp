#pragma once

#include "io/osm_reader.hpp"
#include "replication/feed.hpp"

namespace osmdex {

/// One change file, read whole, so that a damaged one is never half applied.
struct Diff {
    std::string name;
    ObjectBuffer buffer; ///< by type, id and version
    std::optional<FeedState> state;
    bool from_feed = false;
    Time newest_edit = 0;
    std::string fingerprint; ///< of its content, whatever the format

    std::span<const Object> objects() const { return buffer.objects; }

    static Diff read(const InputFile& input);

    /// Reads a file that the user names, and the state file beside it if there is one.
    static Diff read_loose(const std::string& source);
};

} // namespace osmdex
