#include "support/random_map.hpp"

#include "support/feed.hpp"

#include <fmt/format.h>

#include <array>

namespace osmdex::test {
namespace {

constexpr std::array random_id_limits = {300, 60, 15};

} // namespace

RandomMap::RandomMap(unsigned seed, FeedKind kind) : m_random{seed}, m_kind{kind} {
    for (int type = 0; type < 3; ++type) {
        for (int id = 1; id <= random_id_limits.at(type); ++id) {
            if (pick(10) > 0) {
                edit({type, id}, -1);
            }
        }
    }
}

std::string RandomMap::opl() const {
    std::string text;
    for (const auto& [key, version] : m_objects) {
        text += version.visible ? line(key, version) : "";
    }
    return text;
}

std::string RandomMap::next_diff(int edits) {
    const auto before = m_objects;
    auto lines = std::exchange(m_overlap, {});
    for (int i = 1; i <= edits; ++i) {
        const int type = std::max(0, pick(5) - 2);
        const Key key{type, 1 + pick(random_id_limits.at(type))};
        edit(key, m_day + (i / (edits + 1.0)));
        const Version& now = m_objects.at(key);
        if (m_kind == FeedKind::planet) {
            lines[{key, now.number}] = line(key, now);
            if (pick(8) == 0) {
                m_overlap[{key, now.number}] = line(key, now);
            }
            continue;
        }
        // Geofabrik compares two extracts, so only the day's outcome shows.
        Version old = before.contains(key) ? before.at(key) : Version{};
        lines.erase({key, 0});
        if (now.visible && (!old.visible || old.number != now.number)) {
            lines[{key, 0}] = line(key, now);
        } else if (!now.visible && std::exchange(old.visible, false)) {
            lines[{key, 0}] = line(key, old);
        }
    }
    ++m_day;
    std::string text;
    for (const auto& [order, each] : lines) {
        text += each;
    }
    return text;
}

std::string RandomMap::random_geometry(Key key) {
    const auto [type, id] = key;
    if (type == 0) {
        const int x = pick(10'000);
        return fmt::format("x7.0{:04} y43.0{:04}", x, pick(10'000));
    }
    // Runs of neighbouring ids, so that members are shared.
    const int first = 1 + pick(random_id_limits.at(type - 1) - 5);
    std::vector<std::string> members;
    for (int i = 0, size = (type == 1 ? 2 : 1) + pick(3); i < size; ++i) {
        members.push_back(type == 1 ? fmt::format("n{}", first + i) : fmt::format("w{}@outer", first + i));
    }
    if (type == 1 && members.size() == 3) {
        members.push_back(members.front());
    } else if (type == 2 && pick(2) == 0) {
        members.push_back(fmt::format("n{}@,r{}@", 1 + pick(random_id_limits[0]), 1 + (id % 3)));
    }
    return fmt::format("{}{}", type == 1 ? 'N' : 'M', fmt::join(members, ","));
}

void RandomMap::edit(Key key, double time) {
    Version& version = m_objects[key];
    const bool is_new = version.number == 0;
    const bool toggles = !version.visible || pick(8) == 0;
    version.visible = version.visible != toggles;
    if (m_kind == FeedKind::geofabrik && toggles && !is_new && pick(2) == 0) {
        return; // It crosses the extract's border, and keeps its version.
    }
    ++version.number;
    version.metadata = "t" + day(time);
    if (m_kind == FeedKind::planet) {
        version.metadata +=
            fmt::format(" c{0} i{1} umapper{1}", (m_day * 10) + 1 + (key.second % 3), 1 + (key.second % 3));
    }
    const bool reshapes = pick(3) > 0;
    if (is_new || reshapes) {
        version.geometry = random_geometry(key);
    }
    if (is_new || !reshapes) {
        const Args tags = key.first == 2 ? Args{"", "type=route", "type=multipolygon,landuse=grass"}
                                         : Args{"", "highway=path", "building=yes"};
        version.tags = tags.at(pick(3));
        version.tags += version.tags.empty() ? "" : fmt::format(",key{}=v{}", pick(5 + m_day), version.number);
    }
}

std::string RandomMap::line(Key key, const Version& version) {
    return fmt::format("{}{} v{} {} {}\n", std::string_view{"nwr"}.at(key.first), key.second, version.number,
                       version.metadata, version.visible ? "T" + version.tags + " " + version.geometry : "dD");
}

} // namespace osmdex::test
