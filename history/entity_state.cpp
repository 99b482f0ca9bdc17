#include "history/entity_state.hpp"

namespace osmdex {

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
        return piece.measured.emplace(piece.shape = piece.zone->region().clip(measure(*piece.parent).shape()));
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
