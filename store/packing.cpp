#include "store/packing.hpp"

#include "base/varint.hpp"

#include <boost/endian/conversion.hpp>
#include <lz4.h>

namespace osmdex {
namespace {

/// The plain size comes first, as LZ4 does not record it.
constexpr size_t header_size = sizeof(uint32_t);

} // namespace

std::string compress(std::string_view bytes) {
    const auto size = static_cast<int>(bytes.size());
    const int room = LZ4_compressBound(size);
    std::string packed(header_size + room, '\0');
    boost::endian::store_little_s32(reinterpret_cast<unsigned char*>(packed.data()), size);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given
    packed.resize(header_size + LZ4_compress_default(bytes.data(), &packed[header_size], size, room));
    return packed;
}

std::string decompress(std::string_view packed) {
    if (packed.size() < header_size) {
        VarintReader::damaged();
    }
    const int size = boost::endian::load_little_s32(reinterpret_cast<const unsigned char*>(packed.data()));
    packed.remove_prefix(header_size);
    std::string bytes(size, '\0');
    if (LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()), size) != size) {
        VarintReader::damaged();
    }
    return bytes;
}

std::vector<Block> pack_blocks(std::span<const Object> sorted) {
    constexpr BlockSize node_blocks{1024, 128};
    constexpr BlockSize other_blocks{2048, 128}; // these have more text, which a block spells out only once
    const bool has_nodes = !sorted.empty() && sorted[0].type == Type::node;
    std::vector<Block> blocks = encode_blocks(sorted, has_nodes ? node_blocks : other_blocks, Remainder::join);
    for (Block& block : blocks) {
        block.bytes = compress(block.bytes);
    }
    return blocks;
}

} // namespace osmdex
