// The formats that libosmium parses: PBF, o5m and OPL.

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "io/osm_reader.hpp"

#include <libdeflate.h>
#include <osmium/io/bzip2_compression.hpp>
#include <osmium/io/detail/pbf_decoder.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/o5m_input.hpp>
#include <osmium/opl.hpp>

namespace osmdex {
namespace {

namespace pbf = osmium::io::detail;

Location location_from(osmium::Location location) {
    return location.valid() ? Location{location.x(), location.y()} : Location{};
}

/// Copies libosmium's objects into a buffer.
class Converter {
public:
    explicit Converter(ObjectBuffer& target) : m_target(target) {}

    void add_all(osmium::memory::Buffer& buffer) {
        while (buffer.has_nested_buffers()) {
            add_all(*buffer.get_last_nested());
        }
        for (const auto& source : buffer.select<osmium::OSMObject>()) {
            add(source);
        }
    }

private:
    void add(const osmium::OSMObject& source) {
        Object& object = m_target.objects.emplace_back();
        object.id = source.id();
        object.type = static_cast<Type>(osmium::item_type_to_nwr_index(source.type()));
        object.state = source.visible() ? State::visible : State::deleted;
        object.version = source.version();
        object.timestamp = static_cast<uint32_t>(source.timestamp());
        object.changeset = source.changeset();
        object.uid = source.uid();
        if (m_user != source.user()) {
            m_user = m_target.copy(source.user());
        }
        object.user = m_user;
        object.tags = list<Tag>(source.tags(), [&](const osmium::Tag& tag) {
            return Tag{m_target.copy(tag.key()), m_target.copy(tag.value())};
        });
        // The item's type has been read, which is what libosmium's own casts rest on.
        if (object.type == Type::node) {
            object.location = location_from(static_cast<const osmium::Node&>(source).location());
        } else if (object.type == Type::way) {
            object.nodes =
                list<Id>(static_cast<const osmium::Way&>(source).nodes(), std::mem_fn(&osmium::NodeRef::ref));
        } else {
            object.members =
                list<Member>(static_cast<const osmium::Relation&>(source).members(), [&](const auto& member) {
                    return Member{static_cast<Type>(osmium::item_type_to_nwr_index(member.type())), member.ref(),
                                  m_target.copy(member.role())};
                });
        }
        check_limits(object);
        if (object.type == Type::way) {
            add_locations_on(static_cast<const osmium::Way&>(source));
        }
    }

    void add_locations_on(const osmium::Way& way) {
        for (const osmium::NodeRef& node : way.nodes()) {
            if (node.location().valid()) {
                Object& implied = m_target.objects.emplace_back();
                implied.id = node.ref();
                implied.state = State::implied;
                implied.location = location_from(node.location());
                check_limits(implied);
            }
        }
    }

    template <typename Value, typename Source, typename Convert>
    std::span<const Value> list(const Source& source, Convert convert) {
        const auto values = m_target.allocate<Value>(source.size());
        std::transform(source.begin(), source.end(), values.begin(), convert);
        return values;
    }

    ObjectBuffer& m_target;
    std::string_view m_user;
};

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
        return [start = m_offset, blob = next_blob()](ObjectBuffer& target) {
            try {
                std::string unpacked;
                const auto block = unpack(blob, unpacked);
                refuse_zero_bytes(block);
                auto buffer =
                    pbf::PBFPrimitiveBlockDecoder(block, osmium::osm_entity_bits::nwr, osmium::io::read_meta::yes)();
                Converter(target).add_all(buffer);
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
            fail("the PBF data is truncated at byte {}", m_size);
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

    /// libosmium's way, but with libdeflate for zlib data: unpacking is half the work, and it is three times as fast.
    static protozero::data_view unpack(const std::string& blob, std::string& unpacked) {
        using Field = pbf::FileFormat::Blob;
        protozero::pbf_message<Field> size_field(blob);
        protozero::pbf_message<Field> data_field(blob);
        if (!size_field.next(Field::optional_int32_raw_size, protozero::pbf_wire_type::varint) ||
            !data_field.next(Field::optional_bytes_zlib_data, protozero::pbf_wire_type::length_delimited)) {
            return pbf::decode_blob(blob, unpacked);
        }
        thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        unpacked.resize(std::min(size_field.get_uint64(), pbf::max_uncompressed_blob_size));
        const auto packed = data_field.get_view();
        if (libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), unpacked.data(), unpacked.size(),
                                       nullptr) != LIBDEFLATE_SUCCESS) {
            throw std::runtime_error("it cannot be unpacked");
        }
        return {unpacked.data(), unpacked.size()};
    }

    /// libosmium ends each string with a zero byte, and would lose its place among them.
    static void refuse_zero_bytes(protozero::data_view block) {
        for (protozero::pbf_reader fields(block); fields.next(1, protozero::pbf_wire_type::length_delimited);) {
            for (auto strings = fields.get_message(); strings.next(1, protozero::pbf_wire_type::length_delimited);) {
                const auto text = strings.get_view();
                if (std::memchr(text.data(), 0, text.size()) != nullptr) {
                    throw std::runtime_error("a string holds a zero byte");
                }
            }
        }
    }

    const File& m_file;
    uint64_t m_size;
    uint64_t m_offset = 0;
};

class O5mReader : public OsmReader {
public:
    O5mReader(const File& file, std::string_view compression)
        : m_reader(osmium::io::File(fmt::format("/proc/self/fd/{}", file.descriptor()),
                                    compression.empty() ? "o5m" : fmt::format("o5m.{}", compression)),
                   osmium::osm_entity_bits::nwr) {
        header.timestamp = parse_time(m_reader.header().get("timestamp"));
    }

    Piece next() override {
        ObjectBuffer objects;
        while (objects.objects.size() < objects_per_piece && !m_reader.eof()) {
            if (auto buffer = m_reader.read()) {
                Converter(objects).add_all(buffer);
            }
        }
        return piece_of(std::move(objects));
    }

    uint64_t offset() const override { return m_reader.offset(); }

private:
    osmium::io::Reader m_reader;
};

class OplReader : public OsmReader {
public:
    explicit OplReader(const File& file) : m_stream(file), m_pending(without_byte_order_mark(m_stream.next())) {}

    Piece next() override {
        constexpr size_t piece_bytes = size_t{1} << 19U;
        size_t end = m_pending.rfind('\n') + 1; // 0 if there is none
        while (m_pending.size() < piece_bytes || end == 0) {
            const std::string_view bytes = m_stream.next();
            if (bytes.empty()) {
                end = m_pending.size();
                break;
            }
            if (const size_t line_end = bytes.rfind('\n'); line_end != std::string_view::npos) {
                end = m_pending.size() + line_end + 1;
            }
            if ((m_pending += bytes).size() > object_limits::source_bytes) {
                fail("line {} is longer than the limit of {}", m_line, format_size(object_limits::source_bytes));
            }
        }
        if (end == 0) {
            return nullptr;
        }
        std::string lines = m_pending.substr(0, end);
        m_pending.erase(0, end);
        const uint64_t first = std::exchange(m_line, m_line + std::ranges::count(lines, '\n'));
        return [first, lines = std::move(lines)](ObjectBuffer& target) { parse(lines, first, target); };
    }

    uint64_t offset() const override { return m_stream.offset(); }

private:
    static void parse(std::string_view lines, uint64_t number, ObjectBuffer& target) {
        osmium::memory::Buffer buffer(2 * lines.size() + 64);
        std::string line;
        for (const std::string_view text : split(lines, '\n')) {
            try {
                if (text.find('\0') != std::string_view::npos) {
                    throw std::runtime_error("it holds a zero byte");
                }
                osmium::opl_parse((line = text).c_str(), buffer);
            } catch (const std::exception& error) {
                const std::string_view reason = error.what();
                fail("line {} ({}) is not valid OPL: {}", number, text.substr(0, std::min<size_t>(text.find(' '), 20)),
                     reason.substr(0, reason.find(" on line")));
            }
            ++number;
        }
        Converter(target).add_all(buffer);
    }

    ByteStream m_stream;
    std::string m_pending;
    uint64_t m_line = 1;
};

} // namespace

std::unique_ptr<OsmReader> open_pbf(const File& file) {
    return std::make_unique<PbfReader>(file);
}

std::unique_ptr<OsmReader> open_o5m(const File& file, std::string_view compression) {
    // libosmium takes a file that was cut between two objects for a whole one.
    char last = 0;
    file.read_at(file.size() - 1, &last, 1);
    if (compression.empty() && last != '\xfe') {
        fail("the o5m data is truncated: its end mark is missing");
    }
    return std::make_unique<O5mReader>(file, compression);
}

std::unique_ptr<OsmReader> open_opl(const File& file) {
    return std::make_unique<OplReader>(file);
}

} // namespace osmdex
