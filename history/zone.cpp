#include "history/zone.hpp"

#include "geometry/geos.hpp"

#include <tbb/enumerable_thread_specific.h>

namespace osmdex {

struct Zone::Copies : tbb::enumerable_thread_specific<Region> {
    using enumerable_thread_specific::enumerable_thread_specific;
};

Zone::Zone(const Region& region) : m_copies(std::make_shared<Copies>(region)), m_box(region.box()) {
    region.require_area("the area");
}

const Region& Zone::region() const {
    return m_copies->local();
}

bool Zone::covers(const Box& box) const {
    if (!m_box.contains(box.min) || !m_box.contains(box.max)) {
        return false;
    }
    if (box.min == box.max) {
        return region().contains(box.min);
    }
    Shape frame;
    if (box.min.x == box.max.x || box.min.y == box.max.y) {
        frame.add(Part::line, std::array{box.min, box.max});
    } else {
        add_box(box, frame);
    }
    return region().covers(frame);
}

Box reach_of(const std::vector<Zone>& zones) {
    Box box;
    for (const Zone& zone : zones) {
        box.extend(zone.box().min);
        box.extend(zone.box().max);
    }
    return box;
}

struct ZoneIndex::Tree {
    geos::Tree boxes{GEOSSTRtree_create_r(geos::context(), 10)};
};

ZoneIndex::ZoneIndex(std::vector<Zone> zones) : m_zones(std::move(zones)), m_tree(std::make_unique<Tree>()) {
    for (Zone& zone : m_zones) {
        GEOSSTRtree_insert_r(geos::context(), m_tree->boxes.get(),
                             geos::line(std::array{zone.box().min, zone.box().max}).get(), &zone);
    }
    near({{0, 0}, {0, 0}}); // the first query builds the tree, after which it is only read
}

ZoneIndex::~ZoneIndex() = default;

std::vector<size_t> ZoneIndex::near(const Box& box) const {
    struct Found {
        const Zone* first;
        std::vector<size_t> positions;
    } found{m_zones.data(), {}};
    const auto add = [](void* zone, void* target) {
        auto& list = *static_cast<Found*>(target);
        list.positions.push_back(static_cast<const Zone*>(zone) - list.first);
    };
    GEOSSTRtree_query_r(geos::context(), m_tree->boxes.get(), geos::line(std::array{box.min, box.max}).get(), add,
                        &found);
    std::ranges::sort(found.positions);
    return std::move(found.positions);
}

} // namespace osmdex
