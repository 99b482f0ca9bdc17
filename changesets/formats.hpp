#pragma once

#include "changesets/info.hpp"
#include "changesets/knowledge.hpp"

namespace osmdex {

/// All that goes into a changeset's files.
struct ChangesetReport {
    const Changeset& changeset;
    const ChangesetInfo& info;
    bool incomplete;
    FileKnowledge knowledge = FileKnowledge::of(changeset, info, incomplete);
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
    int wanted = is_ring ? 4 : 2;
    return std::ranges::any_of(line, [&](Location point) { return point.known() && --wanted == 0; });
}

/// Writes `before`, the latitude, `between`, the longitude and `after`. Most of a changeset's bytes come from here.
[[gnu::always_inline]] inline void write_location(std::string_view before, std::string_view between,
                                                  std::string_view after, Location location, Text& out) {
    char* end = out.extend(before.size() + between.size() + after.size() + 2 * Degrees::longest);
    end = write_degrees(std::copy(before.begin(), before.end(), end), {location.y, Degrees::Decimals::seven});
    end = write_degrees(std::copy(between.begin(), between.end(), end), {location.x, Degrees::Decimals::seven});
    out.end_at(std::copy(after.begin(), after.end(), end));
}

/// Writes the members of an element's sides. Most are the same on both, and their text is then copied.
class MemberWriter {
public:
    /// Calls `write(index)` for the members of the first side, and for those of the second that differ from it.
    template <typename Write>
    void write(const Side& side, Text& out, Write write) {
        const size_t count = side.member_ends.size();
        if (m_first == nullptr) {
            m_first = &side;
            m_starts.reserve(count + 1);
            for (size_t i = 0; i < count; ++i) {
                m_starts.push_back(out.size());
                write(i);
            }
            m_starts.push_back(out.size());
            return;
        }
        for (size_t i = 0; i < count; ++i) {
            const size_t run = i;
            while (i < count && is_as_before(side, i)) {
                ++i;
            }
            if (i > run) {
                const size_t size = m_starts[i] - m_starts[run];
                char* copy = out.extend(size);
                std::copy_n(out.view().data() + m_starts[run], size, copy);
            }
            if (i < count) {
                write(i);
            }
        }
    }

private:
    bool is_as_before(const Side& side, size_t index) const {
        return index < m_first->member_ends.size() &&
               (side.object == m_first->object || side.object->members[index] == m_first->object->members[index]) &&
               std::ranges::equal(side.member_points(index), m_first->member_points(index));
    }

    const Side* m_first = nullptr;
    std::vector<size_t> m_starts;
};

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
