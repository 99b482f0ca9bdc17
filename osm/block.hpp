#pragma once

#include "osm/object_buffer.hpp"

#include <string>
#include <vector>

namespace osmdex {

/// All versions of a run of ids of one type, delta-coded. docs/architecture.md gives the format.
struct Block {
    Type type = Type::node;
    Id first = 0;
    Id last = 0;
    uint32_t versions = 0;
    std::string bytes;
};

/// What becomes of a last block that would be under half full.
enum class Remainder {
    apart,
    join, ///< for a block that was edited, which would otherwise shed a crumb each time that it grows
};

/// A block ends after the object with which it reaches either of these.
struct BlockSize {
    size_t bytes = 8192;
    size_t versions = 1024;
};

/// Packs objects, sorted by type and id, into blocks. Throws on text that is not UTF-8.
std::vector<Block> encode_blocks(std::span<const Object> sorted, BlockSize size = {},
                                 Remainder remainder = Remainder::apart);

/// Appends a block's objects to `buffer`. Throws on damaged bytes.
void decode_block(Type type, std::string_view bytes, ObjectBuffer& buffer);

} // namespace osmdex
