#pragma once

#include "geometry/region.hpp"

#include <map>

namespace osmdex {

/// What distances are measured from: a point, a line or an area. Each thread uses its own copy.
class Origin {
public:
    explicit Origin(const Region& region) : m_region(region) {}
    Origin(const Origin& other) : m_region(other.m_region) {}
    Origin& operator=(const Origin&) = delete;

    const Shape& shape() const { return m_region.shape(); }

    /// The metres to the nearest point of a shape: 0 if the two meet, and infinite if the shape is empty.
    double distance_to(const Shape& shape) const;

    /// A few boxes around all that lies within `metres`.
    std::vector<Box> boxes_within(double metres) const;

private:
    struct Flattened;

    Location nearest_to(const Shape& shape) const;

    Region m_region;
    mutable std::map<long, std::shared_ptr<Flattened>> m_by_latitude; ///< in tenths of a degree
};

} // namespace osmdex
