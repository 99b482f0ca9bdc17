#pragma once

#include "store/records.hpp"

namespace osmdex {

/// How far back the store may forget.
struct Horizon {
    Time time = -1;
    uint32_t commit = 0;

    /// Whether a commit is no longer needed.
    bool has_passed(const Commit& old) const { return old.time <= time && old.number < commit; }

    /// The versions that must stay: all but those superseded by then.
    Versions kept(Versions versions) const {
        while (versions.size() > 1 && versions[1].time <= time && versions[1].commit <= commit) {
            versions = versions.subspan(1);
        }
        return versions;
    }
};

/// A changeset stays open for a day at most.
inline constexpr Time longest_changeset = seconds_per_day + seconds_per_hour;

/// For how long a store of a plain extract keeps superseded versions, unless it is told.
inline constexpr Time default_retention = 30 * seconds_per_day;

/// The horizon that `keep_history` and every cursor allow.
Horizon find_horizon(const Transaction& transaction, const StoreState& state);

/// An update prunes versions, but leaves their links, and it notes each changeset outside the store's region. This
/// counts those since the store was last compacted.
uint64_t read_stale_links(const Transaction& transaction);
void write_stale_links(Transaction& transaction, uint64_t count);

/// Whether `wanted` keeps less than `stored`. Both are in seconds, or StoreState::none.
bool is_shorter_retention(Time wanted, Time stored);

} // namespace osmdex
