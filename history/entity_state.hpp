#pragma once

#include "base/time.hpp"
#include "geometry/quantities.hpp"
#include "history/timeline.hpp"
#include "history/zone.hpp"

#include <list>

namespace osmdex {

/// An entity as it stood for some time. A copy is cheap, and outlives its query. Shapes are built when first asked
/// for, so the states of one entity belong to one thread at a time.
class EntityState {
public:
    EntityState(std::shared_ptr<const Timeline> timeline, const Step& step);

    const Object& entity() const { return history()[step().version]; }
    Versions history() const { return m_whole->timeline->versions; }
    /// The time of the last edit to it or a member.
    Time last_modified() const { return step().time; }

    /// Clipped to the query's areas, as the measures are.
    const Shape& geometry() const { return measured().shape(); }
    double length() const { return measured()[Quantity::length]; }
    double perimeter() const { return measured()[Quantity::perimeter]; }
    double area() const { return measured()[Quantity::area]; }
    const Measured& measured() const { return measure(*m_piece); }
    const Measured& unclipped() const { return measure(*m_whole); }

    /// Narrows it to the part in `zone`. Returns whether anything is left.
    bool clip(const Zone& zone);
    bool has_geometry_of(const EntityState& other) const;
    /// A box around every location that the entity has had, in any of its states.
    const Box& reach() const { return m_whole->timeline->box; }

private:
    /// The part of a shape that lies in a zone. It is cached, because every snapshot that shows this state would
    /// otherwise clip the same shape again.
    struct Piece {
        Piece* parent = nullptr;
        std::optional<Zone> zone;
        enum { all, some, none } share = all;
        Shape shape;
        std::optional<Measured> measured;
        std::list<Piece> pieces;
    };
    struct Whole : Piece {
        std::shared_ptr<const Timeline> timeline;
        const Step* step = nullptr;
    };

    const Step& step() const { return *m_whole->step; }
    const Measured& measure(Piece& piece) const;

    std::shared_ptr<Whole> m_whole;
    Piece* m_piece;
};

} // namespace osmdex
