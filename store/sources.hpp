#pragma once

#include "base/json.hpp"
#include "base/time.hpp"
#include "osm/object.hpp"

#include <vector>

namespace osmdex {

inline constexpr int64_t no_sequence = -1;

/// One imported file, and the feed that keeps its data current. The JSON names are part of the stored format.
struct Source {
    uint32_t number = 0; ///< stands for it in the store's tables; never used twice
    std::string name;

    // Of the file that it was imported or last refreshed from.

    Box box = {};
    uint64_t checksum = 0;
    std::array<Id, 3> highest_ids = {}; ///< by type; an object with a higher id is newer than the file
    std::string header_url = {};        ///< the feed that the file names
    Time file_time = 0;                 ///< 0 where unknown
    bool is_file_time_exact = false;    ///< it is from the header, and not just the time of the newest edit

    Time history_from = 0; ///< the store has its states from then on, unless they are pruned; 0 for all time
    Time time = 0;         ///< how current its data is; 0 where unknown

    std::string feed_url = {};      ///< without credentials; empty if it follows none
    bool is_feed_confirmed = true;  ///< false until one of the feed's edits has been seen to lie in this source
    int64_t sequence = no_sequence; ///< the last one applied from that feed
    Time sequence_time = 0;         ///< from that sequence's state file, or the file's header

    /// The store has all of its edits up to this time. `time` may be later, as a change file moves that on and need
    /// not hold all the edits up to then.
    Time whole_until() const { return std::max(file_time, sequence_time); }

    /// Makes the next update find its place in the feed by the time of its file.
    void forget_place() {
        sequence = no_sequence;
        sequence_time = 0;
    }

    bool operator==(const Source&) const = default;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, min, max)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, number, name, box, checksum, highest_ids, header_url, file_time,
                                   is_file_time_exact, history_from, time, feed_url, is_feed_confirmed, sequence,
                                   sequence_time)

/// Some sources, by their numbers in rising order.
using SourceNumbers = std::vector<uint32_t>;

/// A store's sources, in the order in which they came.
struct Sources : std::vector<Source> {
    /// Null if there is none.
    const Source* find(std::string_view name) const;
    /// Throws UsageError, which lists the names, if there is none.
    const Source& named(std::string_view name) const;
    Source& numbered(uint32_t number) { return *std::ranges::find(*this, number, &Source::number); }
    const Source& numbered(uint32_t number) const { return *std::ranges::find(*this, number, &Source::number); }

    SourceNumbers numbers() const;
    SourceNumbers following(std::string_view feed_url) const;
    /// As "andorra, monaco".
    std::string names_of(const SourceNumbers& numbers) const;

    /// The feeds that they follow, each once.
    std::vector<std::string> feeds() const;
    /// For sources that share one feed: the last diff that any has had from it.
    int64_t highest_sequence() const;
    /// The time of the source that is furthest behind; 0 if none has a time.
    Time oldest_time() const;

    /// `wanted`, with a number added if that name is taken.
    std::string free_name(const std::string& wanted) const;
};

/// The name that a file gives its source: `andorra` for `data/andorra-latest.osm.pbf`.
std::string source_name_for(std::string_view file);

/// An argument of the form `[NAME=]VALUE`, where the name is that of a source.
template <typename Value>
struct ForSource {
    std::string name; ///< empty if none was given
    Value value;
};

/// A path that exists is never split.
ForSource<std::string> split_source_name(const std::string& argument);

} // namespace osmdex
