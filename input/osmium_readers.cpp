// The formats that libosmium parses: o5m and OPL.

#include "base/error.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "input/osm_reader.hpp"

#include <osmium/io/o5m_input.hpp>
#include <osmium/opl.hpp>

namespace osmdex {
namespace {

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
        // The casts are safe because the type is checked first, which is also all that libosmium's own casts rely on.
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
            imply_node(node.ref(), location_from(node.location()), m_target);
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

class O5mReader : public OsmReader {
public:
    explicit O5mReader(const File& file)
        : m_copy(unpacked(file)), m_size(file.size()), m_expansion(m_copy ? m_copy->size() / m_size + 1 : 1),
          m_reader(checked(m_copy ? *m_copy : file), osmium::osm_entity_bits::nwr) {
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

    uint64_t offset() const override { return m_reader.eof() ? m_size : m_reader.offset() / m_expansion; }

private:
    /// Unpacks the file into a temporary one; returns nothing if it is not packed. libosmium could unpack it itself,
    /// but with no limit on size, and `checked` could then not look for the end mark.
    static std::optional<File> unpacked(const File& file) {
        ByteStream stream(file);
        if (stream.compression().empty()) {
            return std::nullopt;
        }
        File copy = File::temporary();
        for (std::string_view bytes; !(bytes = stream.next()).empty();) {
            throw_if_stopped();
            copy.write(bytes);
        }
        return copy;
    }

    /// Throws unless the file ends with o5m's end mark. libosmium would not notice a file that was cut off between two
    /// objects.
    static osmium::io::File checked(const File& file) {
        char last = 0;
        file.read_at(file.size() - 1, &last, 1);
        if (last != '\xfe') {
            fail("the o5m data is truncated: its end mark is missing");
        }
        return osmium::io::File(fmt::format("/proc/self/fd/{}", file.descriptor()), "o5m");
    }

    std::optional<File> m_copy;
    uint64_t m_size;
    uint64_t m_expansion;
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
                if (text.contains('\0')) {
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

std::unique_ptr<OsmReader> open_o5m(const File& file) {
    return std::make_unique<O5mReader>(file);
}

std::unique_ptr<OsmReader> open_opl(const File& file) {
    return std::make_unique<OplReader>(file);
}

} // namespace osmdex
