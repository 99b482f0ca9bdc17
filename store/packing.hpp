#pragma once

#include "osm/block.hpp"

namespace osmdex {

std::string compress(std::string_view bytes);
std::string decompress(std::string_view packed);

/// Objects of one type as the store keeps them: in compressed blocks that are small enough for a look-up by id to cost
/// a few microseconds.
std::vector<Block> pack_blocks(std::span<const Object> sorted);

} // namespace osmdex
