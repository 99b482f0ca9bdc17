#include "geometry/join_lines.hpp"

#include <set>

namespace osmdex {
namespace {

class LineJoiner {
public:
    explicit LineJoiner(const Shape& shape) : m_shape(shape) {
        for (size_t part = 0; part < shape.parts.size(); ++part) {
            if (shape.parts[part].role == Part::line) {
                m_free_ends.insert({{path_of(part).front(), part}, {path_of(part).back(), part}});
            }
        }
    }

    /// The line that runs through a part, as far as it can be led both ways; empty if the part is in an earlier one.
    std::vector<Location> line_through(size_t part) {
        if (!is_free_end(path_of(part).front(), part)) {
            return {};
        }
        take(part);
        std::vector line(std::from_range, path_of(part));
        if (!is_free_end(line.back(), part + 1) && is_free_end(line.front(), part + 1)) {
            std::ranges::reverse(line);
        }
        for (int end = 0; end < 2; ++end) {
            extend(line, part);
            std::ranges::reverse(line);
        }
        return line;
    }

private:
    Points path_of(size_t part) const { return m_shape.points_of(m_shape.parts[part]); }
    bool is_free_end(Location end, size_t part) const { return m_free_ends.contains({end, part}); }

    void take(size_t part) {
        m_free_ends.erase({path_of(part).front(), part});
        m_free_ends.erase({path_of(part).back(), part});
    }

    void extend(std::vector<Location>& line, size_t last_part) {
        while (true) {
            auto next = m_free_ends.lower_bound({line.back(), last_part});
            if (next == m_free_ends.end() || next->first != line.back()) {
                next = m_free_ends.lower_bound({line.back(), 0});
            }
            if (next == m_free_ends.end() || next->first != line.back()) {
                return;
            }
            last_part = next->second;
            take(last_part);
            const Points path = path_of(last_part);
            if (path.front() == line.back()) {
                line.insert(line.end(), path.begin() + 1, path.end());
            } else {
                line.insert(line.end(), path.rbegin() + 1, path.rend());
            }
        }
    }

    const Shape& m_shape;
    std::set<std::pair<Location, size_t>> m_free_ends; ///< of the lines that are not yet joined, with their parts
};

} // namespace

void join_lines(Shape& shape) {
    // A cut at the antimeridian is known by the direction of its edge.
    if (!shape.cuts.empty() || std::ranges::count(shape.parts, Part::line, &Part::role) < 2) {
        return;
    }
    Shape joined{{}, {}, shape.kind, shape.issue};
    LineJoiner joiner(shape);
    for (size_t part = 0; part < shape.parts.size(); ++part) {
        if (shape.parts[part].role != Part::line) {
            joined.add(shape.parts[part].role, shape.points_of(shape.parts[part]));
        } else if (const std::vector<Location> line = joiner.line_through(part); !line.empty()) {
            joined.add(Part::line, line);
        }
    }
    shape = std::move(joined);
}

} // namespace osmdex
