#pragma once

#include "changesets/info.hpp"

namespace osmdex {

/// All that goes into a changeset's files.
struct ChangesetReport {
    const Changeset& changeset;
    const ChangesetInfo& info;
    bool incomplete;
};

/// The JSON of the real-changesets format.
void write_real_changeset(const ChangesetReport& report, Text& out);

/// Augmented diff XML, as OSMCha reads it.
void write_augmented_diff(const ChangesetReport& report, Text& out);

/// The body of OSMCha's tag-changes request: for each key, the values involved.
std::string tag_changes(const Changeset& changeset);

/// Clients throw on a line with fewer than two located points, and on a ring with fewer than four, so both formats
/// leave those out.
inline bool is_drawable(Points line) {
    const bool is_ring = line.size() > 3 && line.front().known() && line.front() == line.back();
    return std::ranges::count_if(line, &Location::known) >= (is_ring ? 4 : 2);
}

/// Writes `before`, the latitude, `between`, the longitude and `after`. Most of a changeset's bytes come from here.
[[gnu::always_inline]] inline void write_place(std::string_view before, std::string_view between,
                                               std::string_view after, Location place, Text& out) {
    char* end = out.extend(before.size() + between.size() + after.size() + 2 * Degrees::longest);
    end = write_degrees(std::copy(before.begin(), before.end(), end), {place.y, Degrees::Decimals::seven});
    end = write_degrees(std::copy(between.begin(), between.end(), end), {place.x, Degrees::Decimals::seven});
    out.end_at(std::copy(after.begin(), after.end(), end));
}

/// Calls `write(name, value)` with each piece of metadata that the version has, in the order of both formats.
template <typename Write>
void for_each_attribute(const Object& version, Write write) {
    if (!version.visible()) {
        write("visible", "false");
    }
    const auto number = [&](std::string_view name, uint32_t value) {
        if (const fmt::format_int digits(value); value != 0) {
            write(name, std::string_view(digits.data(), digits.size()));
        }
    };
    number("version", version.version);
    if (version.timestamp != 0) {
        write("timestamp", format_time(version.timestamp));
    }
    number("changeset", version.changeset);
    number("uid", version.uid);
    if (!version.user.empty()) {
        write("user", version.user);
    }
}

} // namespace osmdex
