#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "input/osm_reader.hpp"
#include "input/pbf_block.hpp"

#include <libdeflate.h>
#include <numeric>
#include <osmium/io/detail/pbf_decoder.hpp>
#include <zstd.h>

namespace osmdex {
namespace {

namespace pbf = osmium::io::detail;

/// Whether two names differ in at most one character.
bool is_near_miss(std::string_view name, std::string_view known) {
    return name.size() == known.size() &&
           std::inner_product(name.begin(), name.end(), known.begin(), 0, std::plus{}, std::not_equal_to{}) <= 1;
}

/// Hands out a PBF file's blobs still packed, so that they are unpacked and parsed on all cores.
class PbfReader : public OsmReader {
public:
    explicit PbfReader(const File& file) : m_file(file), m_size(file.size()) {
        const auto blob = next_blob("OSMHeader");
        if (!blob) {
            fail("the PBF data has no header");
        }
        std::string unpacked;
        read_header(unpack(*blob, unpacked));
    }

    Piece next() override {
        const uint64_t start = m_offset;
        auto packed = next_blob("OSMData");
        if (!packed) {
            if (m_skipped > 0) {
                log::warning("skipped {} PBF blobs of other types than OSM data, such as \"{:.50}\"",
                             std::exchange(m_skipped, 0), m_skipped_type);
            }
            return nullptr;
        }
        check_expansion(m_offset, m_unpacked += unpacked_size(*packed).value_or(0));
        return [start, blob = std::move(*packed)](ObjectBuffer& target) {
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
    void read_header(protozero::data_view block) {
        const osmium::io::Header read = pbf::decode_header_block(block);
        header.content =
            read.has_multiple_object_versions() ? FileHeader::Content::history : FileHeader::Content::snapshot;
        header.feed_url = read.get("osmosis_replication_base_url");
        header.sequence = parse_number<int64_t>(read.get("osmosis_replication_sequence_number"));
        // libosmium cuts the time to 32 unsigned bits, which would turn a wrong one into one that looks right.
        using Field = pbf::OSMFormat::HeaderBlock;
        if (protozero::pbf_message<Field> fields(block);
            fields.next(Field::optional_int64_osmosis_replication_timestamp, protozero::pbf_wire_type::varint)) {
            header.timestamp = fields.get_int64();
        }
    }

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

    /// Nothing at the end of the file. The format asks readers to pass over the types that they do not know.
    std::optional<std::string> next_blob(std::string_view wanted_type) {
        using Field = pbf::FileFormat::BlobHeader;
        while (m_offset < m_size) {
            const uint64_t start = m_offset;
            uint64_t header_size = 0;
            for (const char byte : take(4, 4)) {
                header_size = header_size << 8U | static_cast<unsigned char>(byte);
            }
            const std::string blob_header = take(header_size, pbf::max_blob_header_size);
            protozero::pbf_message<Field> sizes(blob_header);
            protozero::pbf_message<Field> types(blob_header);
            const bool is_whole = sizes.next(Field::required_int32_datasize, protozero::pbf_wire_type::varint) &&
                                  types.next(Field::required_string_type, protozero::pbf_wire_type::length_delimited);
            std::string blob = take(is_whole ? sizes.get_uint64() : UINT64_MAX, pbf::max_uncompressed_blob_size);
            const std::string type = types.get_string();
            if (type == wanted_type) {
                return blob;
            }
            if (type == "OSMHeader") {
                fail("a second PBF file begins at byte {}; name the files separately, or join them with `osmium merge`",
                     start);
            }
            // A type that is one character away from "OSMData" is taken for damage. Skipping that blob as an unknown
            // type would silently lose its objects.
            if (is_near_miss(type, "OSMData")) {
                fail("the PBF data is damaged at byte {}", start);
            }
            m_skipped_type = type;
            ++m_skipped;
        }
        return std::nullopt;
    }

    static std::optional<uint64_t> unpacked_size(const std::string& blob) {
        try {
            protozero::pbf_message<pbf::FileFormat::Blob> message(blob);
            if (message.next(pbf::FileFormat::Blob::optional_int32_raw_size, protozero::pbf_wire_type::varint)) {
                return std::min(message.get_uint64(), pbf::max_uncompressed_blob_size);
            }
        } catch (const protozero::exception&) { // NOLINT(bugprone-empty-catch)
            // Ignored here: unpacking the blob fails too, and reports where in the file it is.
        }
        return std::nullopt;
    }

    /// Unpacks zstd, which libosmium lacks, and zlib, for which libdeflate is three times as fast. Blobs in any other
    /// form are left to libosmium.
    static protozero::data_view unpack(const std::string& blob, std::string& unpacked) {
        using Field = pbf::FileFormat::Blob;
        const auto size = unpacked_size(blob);
        if (protozero::pbf_message<Field> zstd_field(blob);
            size && zstd_field.next(Field::optional_bytes_zstd_data, protozero::pbf_wire_type::length_delimited)) {
            unpacked.resize(*size);
            const auto packed = zstd_field.get_view();
            if (ZSTD_decompress(unpacked.data(), unpacked.size(), packed.data(), packed.size()) != *size) {
                throw std::runtime_error("it cannot be unpacked");
            }
            return {unpacked.data(), unpacked.size()};
        }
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
    uint64_t m_skipped = 0;
    std::string m_skipped_type;
};

} // namespace

std::unique_ptr<OsmReader> open_pbf(const File& file) {
    return std::make_unique<PbfReader>(file);
}

} // namespace osmdex
