#pragma once

#include "geometry/measures.hpp"

#include <optional>

namespace osmdex {

/// What filters and statistics can ask of a shape. docs/filters.md defines each.
enum class Quantity { area, length, perimeter, vertices, outers, inners, roundness, squareness };

inline constexpr std::array all_quantities{Quantity::area,      Quantity::length,    Quantity::perimeter,
                                           Quantity::vertices,  Quantity::outers,    Quantity::inners,
                                           Quantity::roundness, Quantity::squareness};

constexpr std::string_view name_of(Quantity quantity) {
    return std::array{
        "area", "length", "perimeter", "vertices", "outers", "inners", "roundness", "squareness"}[static_cast<size_t>(
        quantity)];
}

/// A shape with its measures, which are computed when first needed and then kept.
class Measured {
public:
    explicit Measured(const Shape& shape, std::optional<Measures> known = std::nullopt)
        : m_shape(&shape), m_measures(known) {}

    const Shape& shape() const { return *m_shape; }

    double operator[](Quantity quantity) const;

    const Measures& measures() const { return m_measures ? *m_measures : m_measures.emplace(measure(*m_shape)); }

private:
    const Shape* m_shape;
    mutable std::optional<Measures> m_measures;
};

} // namespace osmdex
