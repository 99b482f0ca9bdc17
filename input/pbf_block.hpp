#pragma once

#include "osm/object_buffer.hpp"

namespace osmdex {

/// Appends the objects of an unpacked PBF data block. Throws Error on one that is past a limit, and another
/// exception on damage. libosmium's decoder would copy every string twice, and has no limits.
void decode_pbf_block(std::string_view block, ObjectBuffer& target);

} // namespace osmdex
