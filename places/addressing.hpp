#pragma once

#include "places/gazetteer.hpp"
#include "places/lines.hpp"

namespace osmdex {

/// A place with its whole address.
struct AddressedPlace {
    Place place;
    std::optional<LineId> line; ///< if it is a piece of one

    bool operator==(const AddressedPlace&) const = default;
};

/// Gives a place the address of where it lies. A town's node also gets the extent and the names of its boundary, and
/// for that boundary the result is nothing.
std::optional<AddressedPlace> with_address(Place place, Gazetteer& gazetteer, PlaceReader& reader);

} // namespace osmdex
