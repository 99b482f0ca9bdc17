#include "history/entity_state.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace osmdex {
namespace {

/// The metres to add to a clipped line's length to undo rounding. Clipping rounds the point where an edge crosses the
/// border to 1e-7 degrees, which moves it slightly off the edge. Without this correction, the pieces in adjoining zones
/// would not add up to the length of the whole.
double unbending(const Shape& piece, const Shape& whole) {
    using Spot = std::complex<double>;
    const auto spot = [](Location point) { return Spot(point.x, point.y); };
    const auto on_edge = [&](Location end) {
        Spot shift(1, 1); // from `end` to the nearest edge; starts larger than any rounding error
        for (const Part& part : whole.parts) {
            for (uint32_t i = part.begin + 1; i < part.end; ++i) {
                const Spot start = spot(whole.points[i - 1]) - spot(end);
                const Spot edge = spot(whole.points[i]) - spot(whole.points[i - 1]);
                const double share = -(start.real() * edge.real() + start.imag() * edge.imag()) / std::norm(edge);
                const Spot nearest = start + edge * std::clamp(share, 0.0, 1.0);
                shift = std::norm(nearest) < std::norm(shift) ? nearest : shift;
            }
        }
        return spot(end) + (std::norm(shift) < 1 ? shift : Spot());
    };
    double change = 0;
    for (const Part& part : piece.parts) {
        if (const Points line = piece.points_of(part); part.role == Part::line) {
            const double east_scale = std::cos(line[0].lat() * std::numbers::pi / 180);
            const auto size = [&](Spot step) { return std::hypot(step.real() * east_scale, step.imag()); };
            const auto move = [&](size_t i, Spot from, Spot to) {
                change += size(to - from) - size(spot(line[i + 1]) - spot(line[i]));
            };
            const size_t last = line.size() - 1;
            move(0, on_edge(line[0]), last == 1 ? on_edge(line[1]) : spot(line[1]));
            if (last > 1) {
                move(last - 1, spot(line[last - 1]), on_edge(line[last]));
            }
        }
    }
    constexpr double metres_per_degree = 111'200;
    return change * metres_per_degree / Location::per_degree;
}

} // namespace

EntityState::EntityState(std::shared_ptr<const Timeline> timeline, const Step& step)
    : m_whole(std::make_shared<Whole>()), m_piece(m_whole.get()) {
    m_whole->timeline = std::move(timeline);
    m_whole->step = &step;
}

const Measured& EntityState::measure(Piece& piece) const {
    if (piece.measured) {
        return *piece.measured;
    }
    if (piece.parent != nullptr) {
        if (piece.shape.empty()) {
            piece.shape = piece.zone->region().clip(measure(*piece.parent).shape());
        }
        Measures measures = osmdex::measure(piece.shape);
        if (measures.length > 0) {
            measures.length += unbending(piece.shape, m_whole->shape);
        }
        return piece.measured.emplace(piece.shape, measures);
    }
    Timeline::Built built = m_whole->timeline->build(step());
    return piece.measured.emplace(piece.shape = std::move(built.shape), built.measures);
}

bool EntityState::clip(const Zone& zone) {
    auto piece = std::ranges::find(m_piece->pieces, zone, &Piece::zone);
    if (piece == m_piece->pieces.end()) {
        const Region& region = zone.region();
        const auto share =
            region.covers(geometry()) ? Piece::all : (region.intersects(geometry()) ? Piece::some : Piece::none);
        piece = m_piece->pieces.insert(piece, Piece{m_piece, zone, share, {}, {}, {}});
        // Only clipping tells a polygon that reaches in from one that only touches the border.
        const bool may_only_touch = share == Piece::some && geometry().kind == Kind::polygon;
        const bool may_lie_on_border = share == Piece::all && geometry().has_outline();
        if (may_only_touch || may_lie_on_border) {
            piece->shape = region.clip(geometry());
            if (share == Piece::some || piece->shape.parts.size() < geometry().parts.size()) {
                piece->share = piece->shape.empty() ? Piece::none : Piece::some;
            }
        }
    }
    m_piece = piece->share == Piece::all ? m_piece : &*piece;
    return piece->share != Piece::none;
}

bool EntityState::has_geometry_of(const EntityState& other) const {
    if (step().course == other.step().course) {
        return true;
    }
    const bool both_whole = m_piece->parent == nullptr && other.m_piece->parent == nullptr;
    return !both_whole && geometry().points == other.geometry().points && geometry().parts == other.geometry().parts;
}

} // namespace osmdex
