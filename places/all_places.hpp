#pragma once

#include "places/place_reader.hpp"

namespace osmdex {

/// Writes a bulk action for each place in the latest state of the data, the same bytes on every run. Returns how many
/// there are. `source` needs no way to find objects, as this makes its own.
uint64_t encode_places(PlaceSource source, const std::function<void(std::string_view)>& sink);

} // namespace osmdex
