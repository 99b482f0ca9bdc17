#include "geometry/antimeridian.hpp"

#include <cmath>

namespace osmdex {
namespace {

bool on_antimeridian(Location point) {
    return std::abs(point.x) == Location::max_x;
}

/// Whether the edge that ends at `path[end]` crosses the antimeridian.
bool edge_crosses(Points path, size_t end) {
    constexpr int64_t least_span_in_ring = int64_t{350} * Location::per_degree;
    const int64_t span = std::abs(int64_t{path[end].x} - path[end - 1].x);
    if (span <= Location::max_x || path.front() != path.back()) {
        return span > Location::max_x;
    }
    if (span < least_span_in_ring) {
        return false;
    }
    const Location before = path[end > 1 ? end - 2 : path.size() - 2];
    const Location after = path[end + 1 < path.size() ? end + 1 : 1];
    return !std::ranges::all_of(std::array{before, path[end - 1], path[end], after}, on_antimeridian);
}

/// Cuts a path into pieces, and notes each cut.
std::vector<Chain> cut_path(Points path, bool inner, std::vector<Cut>& cuts) {
    std::vector<Chain> pieces{{{path[0]}, inner}};
    const auto extend = [&](Location point) {
        if (pieces.back().points.back() != point) {
            pieces.back().points.push_back(point);
        }
    };
    for (size_t i = 1; i < path.size(); ++i) {
        if (edge_crosses(path, i)) {
            const Location from = path[i - 1];
            const double before = Location::max_x - std::abs(from.x);
            const double after = Location::max_x - std::abs(path[i].x);
            const double share = before == 0 ? 0 : before / (before + after);
            const auto y = static_cast<int32_t>(std::lround(from.y + share * (path[i].y - from.y)));
            const int32_t side = from.x > 0 ? Location::max_x : -Location::max_x;
            extend({side, y});
            pieces.push_back({{{-side, y}}, inner});
            cuts.push_back({from, path[i], y});
        }
        extend(path[i]);
    }
    std::erase_if(pieces, [](const Chain& piece) { return piece.points.size() < 2; });
    return pieces;
}

} // namespace

bool crosses_antimeridian(Points path) {
    for (size_t i = 1; i < path.size(); ++i) {
        if (edge_crosses(path, i)) {
            return true;
        }
    }
    return false;
}

void add_line(Points path, Shape& shape) {
    if (!crosses_antimeridian(path)) {
        shape.add(path.size() == 1 ? Part::point : Part::line, path);
        return;
    }
    const auto pieces = cut_path(path, false, shape.cuts);
    for (const Chain& piece : pieces) {
        shape.add(Part::line, piece.points);
    }
    if (pieces.empty()) {
        shape.add(Part::point, path.first(1));
    }
}

std::vector<Chain> cut_rings_at_antimeridian(std::vector<Chain> rings, std::vector<Cut>& cuts) {
    if (std::ranges::none_of(rings, [](const Chain& ring) { return crosses_antimeridian(ring.points); })) {
        return rings;
    }
    std::vector<Chain> chains;
    const auto known = std::ssize(cuts);
    for (const Chain& ring : rings) {
        std::ranges::move(cut_path(ring.points, ring.inner, cuts), std::back_inserter(chains));
    }
    if ((std::ssize(cuts) - known) % 2 == 1) {
        const int32_t pole = cuts.back().y > 0 ? Location::max_y : -Location::max_y;
        cuts.push_back({{Location::max_x, pole}, {-Location::max_x, pole}, pole});
        chains.push_back({{cuts.back().from, cuts.back().to}, false});
    }
    // Going north along the antimeridian, the area lies between the first and second cut, the third and fourth, and so
    // on. An edge between each such pair, on both sides of the map, closes the rings again.
    std::ranges::sort(cuts.begin() + known, cuts.end(), {}, &Cut::y);
    for (auto cut = cuts.begin() + known; cut != cuts.end(); cut += 2) {
        for (const int32_t side : {-Location::max_x, Location::max_x}) {
            if (cut[0].y != cut[1].y) {
                chains.push_back({{{side, cut[0].y}, {side, cut[1].y}}, false});
            }
        }
    }
    return join_rings(std::move(chains)).rings;
}

} // namespace osmdex
