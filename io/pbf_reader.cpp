#include "base/error.hpp"
#include "base/strings.hpp"
#include "io/osm_reader.hpp"
#include "io/pbf_block.hpp"

#include <libdeflate.h>
#include <osmium/io/detail/pbf_decoder.hpp>

namespace osmdex {
namespace {

namespace pbf = osmium::io::detail;

/// Hands out a PBF file's blobs still packed, so that they are unpacked and parsed on all cores.
class PbfReader : public OsmReader {
public:
    explicit PbfReader(const File& file) : m_file(file), m_size(file.size()) {
        const osmium::io::Header read = pbf::decode_header(next_blob());
        header.content =
            read.has_multiple_object_versions() ? FileHeader::Content::history : FileHeader::Content::snapshot;
        header.feed_url = read.get("osmosis_replication_base_url");
        header.sequence = parse_number<int64_t>(read.get("osmosis_replication_sequence_number"));
        header.timestamp = parse_time(read.get("osmosis_replication_timestamp"));
    }

    Piece next() override {
        if (m_offset == m_size) {
            return nullptr;
        }
        const uint64_t start = m_offset;
        std::string packed = next_blob();
        check_expansion(m_offset, m_unpacked += unpacked_size(packed).value_or(0));
        return [start, blob = std::move(packed)](ObjectBuffer& target) {
            try {
                thread_local std::string unpacked;
                const auto block = unpack(blob, unpacked);
                decode_pbf_block({block.data(), block.size()}, target);
            } catch (const Error&) {
                throw;
            } catch (const std::exception& error) {
                fail("the PBF block at byte {} is damaged: {}", start, error.what());
            }
        };
    }

    uint64_t offset() const override { return m_offset; }

private:
    std::string take(uint64_t size, uint64_t limit) {
        if (size > limit) {
            fail("the PBF data is damaged at byte {}", m_offset);
        }
        if (size > m_size - m_offset) {
            fail("the PBF data is truncated at byte {}; download or copy it again", m_size);
        }
        std::string bytes(size, '\0');
        m_file.read_at(std::exchange(m_offset, m_offset + size), bytes.data(), size);
        return bytes;
    }

    std::string next_blob() {
        uint64_t header_size = 0;
        for (const char byte : take(4, 4)) {
            header_size = header_size << 8U | static_cast<unsigned char>(byte);
        }
        const std::string blob_header = take(header_size, pbf::max_blob_header_size);
        protozero::pbf_message<pbf::FileFormat::BlobHeader> message(blob_header);
        const bool sized =
            message.next(pbf::FileFormat::BlobHeader::required_int32_datasize, protozero::pbf_wire_type::varint);
        return take(sized ? message.get_uint64() : UINT64_MAX, pbf::max_uncompressed_blob_size);
    }

    static std::optional<uint64_t> unpacked_size(const std::string& blob) {
        try {
            protozero::pbf_message<pbf::FileFormat::Blob> message(blob);
            if (message.next(pbf::FileFormat::Blob::optional_int32_raw_size, protozero::pbf_wire_type::varint)) {
                return std::min(message.get_uint64(), pbf::max_uncompressed_blob_size);
            }
        } catch (const protozero::exception&) {
            // Unpacking will say so, with the place.
        }
        return std::nullopt;
    }

    /// libosmium's way, but with libdeflate for zlib data: unpacking is half the work, and it is three times as fast.
    static protozero::data_view unpack(const std::string& blob, std::string& unpacked) {
        using Field = pbf::FileFormat::Blob;
        const auto size = unpacked_size(blob);
        protozero::pbf_message<Field> data_field(blob);
        if (!size || !data_field.next(Field::optional_bytes_zlib_data, protozero::pbf_wire_type::length_delimited)) {
            return pbf::decode_blob(blob, unpacked);
        }
        thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        unpacked.resize(*size);
        const auto packed = data_field.get_view();
        if (libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), unpacked.data(), unpacked.size(),
                                       nullptr) != LIBDEFLATE_SUCCESS) {
            throw std::runtime_error("it cannot be unpacked");
        }
        return {unpacked.data(), unpacked.size()};
    }

    const File& m_file;
    uint64_t m_size;
    uint64_t m_offset = 0;
    uint64_t m_unpacked = 0;
};

} // namespace

std::unique_ptr<OsmReader> open_pbf(const File& file) {
    return std::make_unique<PbfReader>(file);
}

} // namespace osmdex
