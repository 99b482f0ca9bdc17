#pragma once

#include "osm/object.hpp"

#include <span>
#include <vector>

namespace osmdex {

using Points = std::span<const Location>;

/// The kind of geometry that the mapper meant. An area that could only be built as lines is still a polygon.
enum class Kind : uint8_t { point, line, polygon, other };

/// Why a shape differs from what was mapped. Where several apply, the one that comes last in this list is kept.
enum class Issue : uint8_t { none, repaired, outline, incomplete };

inline constexpr std::array all_kinds{Kind::point, Kind::line, Kind::polygon, Kind::other};
inline constexpr std::array all_issues{Issue::none, Issue::repaired, Issue::outline, Issue::incomplete};

constexpr std::string_view name_of(Kind kind) {
    return std::array<std::string_view, 4>{"point", "line", "polygon", "other"}[static_cast<size_t>(kind)];
}

constexpr std::string_view name_of(Issue issue) {
    return std::array<std::string_view, 4>{"", "repaired", "outline", "incomplete"}[static_cast<size_t>(issue)];
}

Box bounds(Points points);

/// Twice the planar area of a closed ring in square units; positive if it runs counter-clockwise.
double signed_area(Points ring);

/// A point, a line, or a polygon's ring. Holes follow their shell.
struct Part {
    enum Role : uint8_t { point, line, shell, hole };

    Role role = point;
    uint32_t begin = 0;
    uint32_t end = 0;

    bool is_ring() const { return role == shell || role == hole; }
    bool operator==(const Part&) const = default;
};

/// An edge that was cut at the antimeridian, at latitude `y`. Its ends are kept so that lengths and areas can be
/// measured along the uncut edge.
struct Cut {
    Location from;
    Location to;
    int32_t y = 0;
};

/// Any geometry, in flat arrays. Rings are closed, shells run counter-clockwise and holes clockwise.
struct Shape {
    std::vector<Location> points;
    std::vector<Part> parts;
    Kind kind = Kind::point;
    Issue issue = Issue::none;
    std::vector<Cut> cuts = {};

    bool empty() const { return parts.empty(); }
    Points points_of(const Part& part) const { return Points(points).subspan(part.begin, part.end - part.begin); }

    /// Whether it is written as a geometry collection.
    bool is_collection() const;

    /// Whether it was mapped as a polygon, but some of it could only be made into lines or points.
    bool has_outline() const { return kind == Kind::polygon && !std::ranges::all_of(parts, &Part::is_ring); }

    /// Turns a ring the right way round as it adds it.
    void add(Part::Role role, Points path);

    void mark(Issue found) { issue = std::max(issue, found); }

    void reset(Kind mapped) {
        points.clear();
        parts.clear();
        cuts.clear();
        kind = mapped;
        issue = Issue::none;
    }
};

/// Adds a box as a polygon.
void add_box(const Box& box, Shape& shape);

} // namespace osmdex
