#include "geometry/quantities.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace osmdex {
namespace {

/// 1 if all edges are parallel or at right angles, and 0 for a circle. It compares the edges' true length with their
/// Manhattan length (|dx| + |dy|) in the rotation where that is least; for a rectangle the two are equal. In that
/// rotation some edge lies on an axis, so only the edges' own angles need to be tried.
double squareness(const Shape& shape) {
    using Edge = std::complex<double>;
    // Each edge, turned by right angles until it points into the first quadrant, with its angle there.
    std::vector<std::pair<double, Edge>> edges;
    Edge rest;
    double length = 0;
    for (const Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        for (size_t i = 1; i < path.size(); ++i) {
            const double stretch = std::cos((path[i].lat() + path[i - 1].lat()) * std::numbers::pi / 360);
            Edge edge((path[i].lon() - path[i - 1].lon()) * stretch, path[i].lat() - path[i - 1].lat());
            for (int turns = 0; turns < 3 && (edge.real() <= 0 || edge.imag() < 0); ++turns) {
                edge = {edge.imag(), -edge.real()};
            }
            rest += edges.emplace_back(std::arg(edge), edge).second;
            length += std::abs(edge);
        }
    }
    std::ranges::sort(edges, {}, [](const auto& edge) { return edge.first; });
    double least = INFINITY;
    for (const auto& [angle, edge] : edges) {
        const Edge turned = rest * std::polar(1.0, -angle);
        least = std::min(least, turned.real() + turned.imag());
        // From the next angle on, this edge lies below the x axis, so turn it by a right angle in the sum.
        rest += edge * Edge(-1, 1);
    }
    return length > 0 ? std::clamp((length / least - std::numbers::pi / 4) * 4 / (4 - std::numbers::pi), 0.0, 1.0) : 0;
}

} // namespace

double Measured::operator[](Quantity quantity) const {
    const auto parts = [&](Part::Role role) {
        return static_cast<double>(std::ranges::count(m_shape->parts, role, &Part::role));
    };
    const auto is_area = [&] { return m_shape->kind == Kind::polygon && parts(Part::shell) > 0; };
    switch (quantity) {
    case Quantity::area:
        return measures().area;
    case Quantity::length:
        return measures().length;
    case Quantity::perimeter:
        return is_area() ? measures().perimeter : 0;
    case Quantity::vertices:
        return static_cast<double>(m_shape->points.size());
    case Quantity::outers:
        return is_area() ? parts(Part::shell) : -1;
    case Quantity::inners:
        return is_area() ? parts(Part::hole) : -1;
    case Quantity::roundness:
        return is_area() ? 4 * std::numbers::pi * measures().area / std::pow(measures().perimeter, 2) : 0;
    case Quantity::squareness:
        return m_shape->is_collection() ? 0 : squareness(*m_shape);
    }
    return 0;
}

} // namespace osmdex
