#pragma once

#include "geometry/region.hpp"

#include <memory>
#include <vector>

namespace osmdex {

/// A Region that threads may share.
class Zone {
public:
    Zone(const Region& region);

    /// This thread's copy.
    const Region& region() const;
    const Box& box() const { return m_box; }
    /// Whether all of a box is inside.
    bool covers(const Box& box) const;

    bool operator==(const Zone& other) const { return m_copies == other.m_copies; }

private:
    struct Copies;
    std::shared_ptr<Copies> m_copies;
    Box m_box;
};

Box reach_of(const std::vector<Zone>& zones);

/// Finds, among many zones, those near a shape. Threads may share one.
class ZoneIndex {
public:
    explicit ZoneIndex(std::vector<Zone> zones);
    ~ZoneIndex();

    const Zone& operator[](size_t index) const { return m_zones[index]; }
    /// The positions of the zones whose boxes meet `box`, in ascending order.
    std::vector<size_t> near(const Box& box) const;

private:
    struct Tree;
    std::vector<Zone> m_zones;
    std::unique_ptr<Tree> m_tree;
};

} // namespace osmdex
