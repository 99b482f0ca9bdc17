#pragma once

#include "osm/object.hpp"

namespace osmdex {

/// A point in the life of the data. What is left out stands for the latest.
struct Moment {
    uint32_t commit = UINT32_MAX; ///< only what the store had after this commit counts
    uint32_t time = UINT32_MAX;   ///< an edit in this very second has happened
    /// Nothing tells the order of edits within a second, so it is taken to be that of their changesets: those of a
    /// higher one than this have not happened yet.
    uint32_t changeset = UINT32_MAX;

    bool operator==(const Moment&) const = default;
};

/// Those of an object's versions that had happened by then. The search relies on each version having a commit and a
/// time that are no lower than those of the version before.
template <typename Version>
std::span<const Version> versions_up_to(std::span<const Version> versions, Moment moment) {
    const auto is_not_later = [&](const Version& version) {
        return version.commit <= moment.commit && version.time <= moment.time;
    };
    if (!versions.empty() && !is_not_later(versions.back())) {
        versions = {versions.begin(), std::ranges::partition_point(versions, is_not_later)};
    }
    while (!versions.empty() && versions.back().time == moment.time && versions.back().changeset > moment.changeset) {
        versions = versions.first(versions.size() - 1);
    }
    return versions;
}

/// The version in force then, which may be a deletion; null if there was none yet.
template <typename Version>
const Version* version_at(std::span<const Version> versions, Moment moment) {
    versions = versions_up_to(versions, moment);
    return versions.empty() ? nullptr : &versions.back();
}

/// The same, but null for a deletion too.
inline const Object* existing_at(Versions versions, Moment moment) {
    const Object* version = version_at(versions, moment);
    return version != nullptr && version->state != State::deleted ? version : nullptr;
}

} // namespace osmdex
