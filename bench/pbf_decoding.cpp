// Decodes all the blocks of a PBF file on one core, with osmdex's decoder or with libosmium's, and prints how many
// objects there were. Both read the same file, which should not be packed, so that decoding is nearly all of the time.

#include "base/file.hpp"
#include "input/pbf_block.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <osmium/io/detail/pbf_decoder.hpp>

namespace {

namespace pbf = osmium::io::detail;

size_t count_objects(osmium::memory::Buffer& buffer) {
    size_t count = buffer.select<osmium::OSMObject>().size();
    while (buffer.has_nested_buffers()) {
        count += buffer.get_last_nested()->select<osmium::OSMObject>().size();
    }
    return count;
}

std::string read_bytes(const osmdex::File& file, uint64_t& offset, size_t size) {
    std::string bytes(size, '\0');
    file.read_at(offset, bytes.data(), size);
    offset += size;
    return bytes;
}

std::string next_blob(const osmdex::File& file, uint64_t& offset) {
    const std::string size = read_bytes(file, offset, 4);
    const std::string header =
        read_bytes(file, offset, static_cast<uint8_t>(size[2]) << 8U | static_cast<uint8_t>(size[3]));
    protozero::pbf_message<pbf::FileFormat::BlobHeader> fields(header);
    fields.next(pbf::FileFormat::BlobHeader::required_int32_datasize);
    return read_bytes(file, offset, fields.get_int32());
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        fmt::print(stderr, "usage: osmdex_pbf_decoding osmdex|libosmium FILE\n");
        return 2;
    }
    const bool is_own = std::string_view(argv[1]) == "osmdex";
    const osmdex::File file(argv[2], O_RDONLY);
    uint64_t offset = 0;
    next_blob(file, offset); // the header
    size_t count = 0;
    std::string unpacked;
    for (osmdex::ObjectBuffer objects; offset < file.size(); objects.clear()) {
        const std::string blob = next_blob(file, offset);
        const auto block = pbf::decode_blob(blob, unpacked);
        if (is_own) {
            osmdex::decode_pbf_block({block.data(), block.size()}, objects);
            count += objects.objects.size();
        } else {
            auto buffer =
                pbf::PBFPrimitiveBlockDecoder(block, osmium::osm_entity_bits::nwr, osmium::io::read_meta::yes)();
            count += count_objects(buffer);
        }
    }
    fmt::print("{}\n", count);
}
