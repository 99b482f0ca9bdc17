#include "geometry/centroid.hpp"

#include <cmath>

namespace osmdex {
namespace {

constexpr double full_circle = 2.0 * Location::max_x;

struct WeightedMean {
    double weight = 0;
    double x = 0;
    double y = 0;

    void add(double added_weight, double at_x, double at_y) {
        weight += added_weight;
        x += added_weight * at_x;
        y += added_weight * at_y;
    }
};

/// The longitude at which the widest gap between the shape's parts begins; the lowest int32_t if that gap is the one
/// across the antimeridian. The caller adds 360 degrees to the parts west of it, so that islands at 179 and -179
/// average to 180 and not to 0.
int32_t widest_gap(const Shape& shape) {
    const Box whole = bounds(shape.points);
    double widest = full_circle - whole.max.x + whole.min.x;
    int32_t start = std::numeric_limits<int32_t>::min();
    if (widest >= full_circle / 2) {
        return start;
    }
    std::vector<std::pair<int32_t, int32_t>> spans;
    for (const Part& part : shape.parts) {
        const Box box = bounds(shape.points_of(part));
        spans.emplace_back(box.min.x, box.max.x);
    }
    std::ranges::sort(spans);
    int32_t reached = whole.min.x;
    for (const auto& [west, east] : spans) {
        if (const double gap = static_cast<double>(west) - reached; gap > widest) {
            widest = gap;
            start = reached;
        }
        reached = std::max(reached, east);
    }
    return start;
}

} // namespace

// These are GEOS's formulas, written out because calling GEOS would take longer than all other work on a document.
Location centroid(const Shape& shape) {
    if (shape.points.size() <= 1) {
        return shape.empty() ? Location{} : shape.points[0];
    }
    const int32_t gap = shape.parts.size() > 1 ? widest_gap(shape) : std::numeric_limits<int32_t>::min();
    WeightedMean areas;
    WeightedMean lines;
    WeightedMean points;
    for (const Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        const double origin_x = path[0].x + (path[0].x <= gap ? full_circle : 0);
        const double origin_y = path[0].y;
        WeightedMean own; // relative to the part's first point, which keeps the products small
        double x = 0;
        double y = 0;
        for (const Location point : path.subspan(1)) {
            const double last_x = std::exchange(x, static_cast<double>(point.x) - path[0].x);
            const double last_y = std::exchange(y, static_cast<double>(point.y) - path[0].y);
            if (part.is_ring()) {
                own.add(last_x * y - x * last_y, (last_x + x) / 3, (last_y + y) / 3);
            } else {
                const double length = std::sqrt((x - last_x) * (x - last_x) + (y - last_y) * (y - last_y));
                own.add(length, (last_x + x) / 2, (last_y + y) / 2);
            }
        }
        if (own.weight != 0) {
            (part.is_ring() ? areas : lines)
                .add(own.weight, origin_x + own.x / own.weight, origin_y + own.y / own.weight);
        }
        points.add(1, origin_x, origin_y);
    }
    const WeightedMean& mean = areas.weight > 0 ? areas : (lines.weight > 0 ? lines : points);
    const double x = mean.x / mean.weight;
    return {static_cast<int32_t>(std::lrint(x > Location::max_x + 0.5 ? x - full_circle : x)),
            static_cast<int32_t>(std::lrint(mean.y / mean.weight))};
}

} // namespace osmdex
