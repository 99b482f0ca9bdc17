#include "geometry/shape.hpp"

namespace osmdex {

Box bounds(Points points) {
    Box box;
    for (const Location point : points) {
        box.extend(point);
    }
    return box;
}

double signed_area(Points ring) {
    // Summed in integers, without rounding, so that a thin ring gets the right sign and a flat one gets exactly 0.
    __int128 sum = 0;
    for (size_t i = 1; i < ring.size(); ++i) {
        sum += int64_t{ring[i - 1].x} * ring[i].y - int64_t{ring[i].x} * ring[i - 1].y;
    }
    return static_cast<double>(sum);
}

bool Shape::is_collection() const {
    const auto differs = [&](const Part& part) { return part.role != parts[0].role && part.role != Part::hole; };
    return kind == Kind::other || std::ranges::any_of(parts, differs);
}

void Shape::add(Part::Role role, Points path) {
    const auto begin = static_cast<uint32_t>(points.size());
    const Part& part = parts.emplace_back(Part{role, begin, static_cast<uint32_t>(begin + path.size())});
    if (part.is_ring() && (signed_area(path) > 0) != (role == Part::shell)) {
        points.insert(points.end(), path.rbegin(), path.rend());
    } else {
        points.insert(points.end(), path.begin(), path.end());
    }
}

void add_box(const Box& box, Shape& shape) {
    shape.add(Part::shell,
              std::array{box.min, Location{box.max.x, box.min.y}, box.max, Location{box.min.x, box.max.y}, box.min});
}

} // namespace osmdex
