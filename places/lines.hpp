#pragma once

#include "places/landmark.hpp"

namespace osmdex {

/// Names the ways that together are one place: a street, a river or a railway, within one town.
struct LineId {
    int64_t hash = 0; ///< of all that its pieces have in common

    // Where to look for the pieces: the ways of this name, in that landmark or, without one, in that cell of a grid.
    std::string name;
    std::optional<ObjectId> within;
    Location cell;

    /// Where a city has several municipalities, each has its own piece, so that a search can name either.
    static LineId of(const Place& piece, const Landmark* town, const Landmark* municipality);

    Box cell_box() const;
    std::string document_id() const { return fmt::format("L{:016x}", hash); }

    auto operator<=>(const LineId&) const = default;
};

/// One place for all the pieces of a line. It has the id and the address of the longest.
Place join_pieces(std::vector<Place> pieces);

} // namespace osmdex
