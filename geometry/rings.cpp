#include "geometry/rings.hpp"

#include "geometry/geos.hpp"

#include <cmath>
#include <numeric>

namespace osmdex {
namespace {

/// The chains as a graph. End `2 * i` is the start of chain `i`, and end `2 * i + 1` its finish.
class RingWalker {
public:
    explicit RingWalker(std::vector<Chain> chains)
        : m_chains(std::move(chains)), m_used(m_chains.size()), m_junction_of(2 * m_chains.size()) {
        for (size_t i = 0; i < m_chains.size(); ++i) {
            m_ends.emplace_back(m_chains[i].points.front(), 2 * i);
            m_ends.emplace_back(m_chains[i].points.back(), 2 * i + 1);
        }
        std::ranges::sort(m_ends);
        for (size_t i = 0; i < m_ends.size(); ++i) {
            if (i == 0 || m_ends[i].first != m_ends[i - 1].first) {
                m_junctions.push_back({i, i, off_walk});
            }
            ++m_junctions.back().last_end;
            m_junction_of[m_ends[i].second] = m_junctions.size() - 1;
        }
    }

    void walk_all(JoinedChains& joined) {
        for (size_t chain = 0; chain < m_chains.size(); ++chain) {
            if (!m_used[chain]) {
                walk_from(m_junction_of[2 * chain], joined);
            }
        }
    }

private:
    static constexpr size_t off_walk = SIZE_MAX;

    struct Junction {
        size_t next_end; ///< the position in `m_ends` of the next end to try
        size_t last_end;
        size_t step; ///< how many chains the walk held when it arrived here
    };

    // Follows unused chains from junction to junction. Reaching a junction that is already on the walk closes a ring.
    // At a dead end, the last chain is set aside as open, and the walk goes on from the junction before it.
    void walk_from(size_t here, JoinedChains& joined) {
        m_junctions[here].step = 0;
        while (true) {
            if (const auto end = unused_end(m_junctions[here])) {
                m_used[*end / 2] = true;
                m_walk.push_back(*end);
                here = m_junction_of[*end ^ 1U];
                if (m_junctions[here].step != off_walk) {
                    joined.rings.push_back(take_ring(m_junctions[here].step));
                }
                m_junctions[here].step = m_walk.size();
                continue;
            }
            m_junctions[here].step = off_walk;
            if (m_walk.empty()) {
                return;
            }
            here = m_junction_of[m_walk.back()];
            joined.open.push_back(std::move(m_chains[m_walk.back() / 2]));
            m_walk.pop_back();
        }
    }

    std::optional<size_t> unused_end(Junction& junction) const {
        for (; junction.next_end < junction.last_end; ++junction.next_end) {
            if (const size_t end = m_ends[junction.next_end].second; !m_used[end / 2]) {
                return end;
            }
        }
        return std::nullopt;
    }

    Chain take_ring(size_t first_step) {
        Chain ring{{}, true};
        for (const size_t end : std::span(m_walk).subspan(first_step)) {
            Chain& chain = m_chains[end / 2];
            if (end % 2 == 1) {
                std::ranges::reverse(chain.points);
            }
            ring.points.insert(ring.points.end(), chain.points.begin() + (ring.points.empty() ? 0 : 1),
                               chain.points.end());
            ring.inner = ring.inner && chain.inner;
            m_junctions[m_junction_of[end]].step = off_walk;
        }
        m_walk.resize(first_step);
        return ring;
    }

    std::vector<Chain> m_chains;
    std::vector<bool> m_used;
    std::vector<size_t> m_junction_of;
    std::vector<std::pair<Location, size_t>> m_ends;
    std::vector<Junction> m_junctions;
    std::vector<size_t> m_walk; ///< the ends by which each chain was entered
};

/// 1 if `c` lies left of the line from `a` to `b`, -1 if right, 0 if on it.
int side_of(Location a, Location b, Location c) {
    const int64_t left = (int64_t{b.x} - a.x) * (int64_t{c.y} - a.y);
    const int64_t right = (int64_t{b.y} - a.y) * (int64_t{c.x} - a.x);
    return static_cast<int>(left > right) - static_cast<int>(left < right);
}

bool edges_meet(Location a, Location b, Location c, Location d) {
    const bool apart = std::max(a.x, b.x) < std::min(c.x, d.x) || std::max(c.x, d.x) < std::min(a.x, b.x) ||
                       std::max(a.y, b.y) < std::min(c.y, d.y) || std::max(c.y, d.y) < std::min(a.y, b.y);
    return !apart && side_of(a, b, c) * side_of(a, b, d) <= 0 && side_of(c, d, a) * side_of(c, d, b) <= 0;
}

} // namespace

JoinedChains join_rings(std::vector<Chain> chains) {
    JoinedChains joined;
    std::vector<Chain> unclosed;
    for (Chain& chain : chains) {
        (chain.points.front() == chain.points.back() ? joined.rings : unclosed).push_back(std::move(chain));
    }
    RingWalker(std::move(unclosed)).walk_all(joined);
    return joined;
}

std::vector<size_t> enclosing_rings(const std::vector<Chain>& rings) {
    std::vector<size_t> enclosing(rings.size());
    std::iota(enclosing.begin(), enclosing.end(), 0);
    if (rings.size() < 2) {
        return enclosing;
    }
    struct Candidate {
        size_t index;
        double area;
        geos::Geometry polygon;
        geos::Prepared prepared;
    };
    auto* const context = geos::context();
    std::vector<Candidate> candidates;
    candidates.reserve(rings.size());
    const geos::Tree tree(GEOSSTRtree_create_r(context, 10));
    for (const Chain& ring : rings) {
        const Points points = ring.points;
        candidates.push_back({candidates.size(), std::abs(signed_area(points)), geos::polygon({&points, 1}), nullptr});
        GEOSSTRtree_insert_r(context, tree.get(), candidates.back().polygon.get(), &candidates.back());
    }
    std::vector<Candidate*> found;
    const auto collect = [](void* item, void* list) {
        static_cast<std::vector<Candidate*>*>(list)->push_back(static_cast<Candidate*>(item));
    };
    for (const Candidate& ring : candidates) {
        // Test the middle of an edge: a corner might lie on a ring that only touches this one.
        const auto& points = rings[ring.index].points;
        const auto probe = geos::own(GEOSGeom_createPointFromXY_r(context, points[0].x / 2.0 + points[1].x / 2.0,
                                                                  points[0].y / 2.0 + points[1].y / 2.0));
        found.clear();
        GEOSSTRtree_query_r(context, tree.get(), probe.get(), collect, &found);
        std::ranges::sort(found, {}, [](const Candidate* other) { return std::pair(other->area, other->index); });
        const auto around = std::ranges::find_if(found, [&](Candidate* other) {
            if (other->area > ring.area && !other->prepared) {
                other->prepared.reset(GEOSPrepare_r(context, other->polygon.get()));
            }
            return other->area > ring.area &&
                   GEOSPreparedIntersects_r(context, other->prepared.get(), probe.get()) == 1;
        });
        enclosing[ring.index] = around == found.end() ? ring.index : (*around)->index;
    }
    return enclosing;
}

bool is_tangle(const std::vector<Chain>& rings) {
    constexpr size_t most_crossings = 500;
    std::vector<std::pair<Location, Location>> edges;
    for (const Chain& ring : rings) {
        for (size_t i = 1; i < ring.points.size(); ++i) {
            edges.emplace_back(std::minmax(ring.points[i - 1], ring.points[i]));
        }
    }
    std::ranges::sort(edges);
    size_t crossings = 0;
    size_t pairs_left = 100'000'000 + 1000 * edges.size();
    for (size_t i = 0; i < edges.size(); ++i) {
        const auto [a, b] = edges[i];
        for (size_t j = i + 1; j < edges.size() && edges[j].first.x <= b.x; ++j) {
            const auto [c, d] = edges[j];
            crossings += a != c && a != d && b != c && b != d && edges_meet(a, b, c, d) ? 1 : 0;
            if (crossings > most_crossings || --pairs_left == 0) {
                return true;
            }
        }
    }
    return false;
}

bool is_simple_ring(Points ring) {
    // Most areas are buildings, for which trying every pair of edges is far quicker than calling GEOS.
    constexpr size_t most_points_for_pairs = 100;
    if (ring.size() < 4 || signed_area(ring) == 0) {
        return false;
    }
    if (ring.size() > most_points_for_pairs) {
        return GEOSisValid_r(geos::context(), geos::polygon({&ring, 1}).get()) == 1;
    }
    const size_t edges = ring.size() - 1;
    for (size_t i = 0; i < edges; ++i) {
        // Adjacent edges always share a corner, so they are skipped. If one doubles back along the other, that is still
        // found, because the edge before or after the pair then touches one of them.
        for (size_t j = i + 2; j < edges - (i == 0 ? 1 : 0); ++j) {
            if (edges_meet(ring[i], ring[i + 1], ring[j], ring[j + 1])) {
                return false;
            }
        }
    }
    return true;
}

} // namespace osmdex
