#include "input/pbf_block.hpp"

#include "base/error.hpp"
#include "input/osm_reader.hpp"

#include <forward_list>
#include <osmium/io/detail/protobuf_tags.hpp>
#include <protozero/buffer_string.hpp>
#include <protozero/pbf_message.hpp>

namespace osmdex {
namespace {

namespace format = osmium::io::detail::OSMFormat;
using protozero::pbf_message;
using protozero::pbf_reader;

/// Most writers put 8,000 objects in a block, and a few put in several hundred thousand.
constexpr size_t most_in_block = 2'000'000;
/// A limit on a block's text, counting a string each time it is used. Tags refer to a table of strings, so two bytes
/// can stand for a tag of two kilobytes, and a small block could otherwise make huge documents.
constexpr size_t most_text_megabytes = 256;

protozero::data_view bytes_of(pbf_reader& message) {
    if (message.wire_type() != protozero::pbf_wire_type::length_delimited) {
        throw std::runtime_error("a field has the wrong type");
    }
    return message.get_view();
}

/// The numbers of a packed field.
class Column {
public:
    explicit Column(protozero::data_view bytes) : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    bool empty() const { return m_next == m_end; }
    size_t size() const {
        return std::count_if(m_next, m_end, [](char byte) { return (byte & 0x80) == 0; });
    }
    uint64_t next() { return protozero::decode_varint(&m_next, m_end); }
    /// The next value of a column that stores each as the difference from the one before. The sum is unsigned, because
    /// damaged data may overflow it.
    int64_t next_sum() {
        return static_cast<int64_t>(m_sum += static_cast<uint64_t>(protozero::decode_zigzag64(next())));
    }

private:
    const char* m_next;
    const char* m_end;
    uint64_t m_sum = 0;
};

/// The fields of a message by their numbers.
class PbfFields {
public:
    explicit PbfFields(protozero::data_view bytes) : m_bytes(bytes) {
        for (pbf_reader message(bytes); message.next();) {
            const uint32_t tag = message.tag();
            if (tag < m_numbers.size() && message.wire_type() == protozero::pbf_wire_type::varint) {
                m_numbers[tag] = message.get_int64();
                m_has_number |= 1U << tag;
            } else if (tag < m_numbers.size()) {
                m_is_split |= m_views[tag].empty() ? 0 : 1U << tag;
                m_views[tag] = bytes_of(message);
            } else {
                message.skip();
            }
        }
    }

    /// If the field is given twice, the last counts.
    template <typename Field>
    int64_t number(Field field, int64_t otherwise = 0) const {
        const auto tag = static_cast<unsigned>(field);
        return (m_has_number >> tag & 1U) != 0 ? m_numbers[tag] : otherwise;
    }

    /// An inner message or a packed list. It holds as long as this object does.
    template <typename Field>
    protozero::data_view view(Field field) const {
        const auto tag = static_cast<unsigned>(field);
        return ((m_has_number | m_is_split) >> tag & 1U) != 0 ? joined(tag) : m_views[tag];
    }

    template <typename Field>
    Column column(Field field) const {
        return Column(view(field));
    }

private:
    /// Protocol Buffers let a writer give a list in several packed pieces, or one number at a time.
    [[gnu::noinline]] protozero::data_view joined(unsigned tag) const {
        std::string& packed = m_joined.emplace_front();
        for (pbf_reader message(m_bytes); message.next(tag);) {
            if (message.wire_type() == protozero::pbf_wire_type::varint) {
                protozero::add_varint_to_buffer(&packed, message.get_uint64());
            } else {
                const auto piece = bytes_of(message);
                packed.append(piece.data(), piece.size());
            }
        }
        return packed;
    }

    protozero::data_view m_bytes;
    std::array<int64_t, 11> m_numbers;
    std::array<protozero::data_view, 11> m_views;
    unsigned m_has_number = 0;
    unsigned m_is_split = 0;
    mutable std::forward_list<std::string> m_joined;
};

class PbfBlockDecoder {
public:
    explicit PbfBlockDecoder(ObjectBuffer& target) : m_target(target), m_first(target.objects.size()) {}

    void decode(std::string_view bytes) {
        using Field = format::PrimitiveBlock;
        std::vector<protozero::data_view> groups;
        for (pbf_message<Field> block(bytes.data(), bytes.size()); block.next();) {
            const Field tag = block.tag();
            const bool is_number = block.wire_type() == protozero::pbf_wire_type::varint;
            if (tag == Field::required_StringTable_stringtable) {
                read_strings(bytes_of(block));
            } else if (tag == Field::repeated_PrimitiveGroup_primitivegroup) {
                groups.push_back(bytes_of(block));
            } else if (tag == Field::optional_int32_granularity && is_number) {
                m_granularity = block.get_int32();
            } else if (tag == Field::optional_int32_date_granularity && is_number) {
                m_date_granularity = block.get_int32();
            } else if (tag == Field::optional_int64_lat_offset && is_number) {
                m_lat_offset = block.get_int64();
            } else if (tag == Field::optional_int64_lon_offset && is_number) {
                m_lon_offset = block.get_int64();
            } else {
                block.skip();
            }
        }
        for (const auto group : groups) {
            read_group(group);
        }
    }

private:
    void read_strings(protozero::data_view table) {
        const std::string_view kept = m_target.copy({table.data(), table.size()});
        for (pbf_reader strings(kept.data(), kept.size()); strings.next(1);) {
            const auto text = bytes_of(strings);
            if (m_strings.emplace_back(text.data(), text.size()).contains('\0')) {
                throw std::runtime_error("a string holds a zero byte");
            }
            m_has_long_string = m_has_long_string || text.size() > object_limits::text_bytes;
        }
    }

    void read_group(protozero::data_view bytes) {
        using Field = format::PrimitiveGroup;
        for (pbf_message<Field> group(bytes); group.next();) {
            const Field tag = group.tag();
            if (tag == Field::optional_DenseNodes_dense) {
                read_dense_nodes(PbfFields(bytes_of(group)));
            } else if (tag == Field::repeated_Node_nodes) {
                read_node(PbfFields(bytes_of(group)));
            } else if (tag == Field::repeated_Way_ways) {
                read_way(PbfFields(bytes_of(group)));
            } else if (tag == Field::repeated_Relation_relations) {
                read_relation(PbfFields(bytes_of(group)));
            } else {
                group.skip();
            }
        }
    }

    void read_dense_nodes(const PbfFields& nodes) {
        using Field = format::DenseNodes;
        using Info = format::DenseInfo;
        Column ids = nodes.column(Field::packed_sint64_id);
        Column lats = nodes.column(Field::packed_sint64_lat);
        Column lons = nodes.column(Field::packed_sint64_lon);
        Column tags = nodes.column(Field::packed_int32_keys_vals);
        const PbfFields info(nodes.view(Field::optional_DenseInfo_denseinfo));
        Column versions = info.column(Info::packed_int32_version);
        Column times = info.column(Info::packed_sint64_timestamp);
        Column changesets = info.column(Info::packed_sint64_changeset);
        Column uids = info.column(Info::packed_sint32_uid);
        Column users = info.column(Info::packed_sint32_user_sid);
        Column visibles = info.column(Info::packed_bool_visible);
        const auto sum_of = [](Column& column) { return column.empty() ? 0 : column.next_sum(); };
        make_room(ids.size());
        while (!ids.empty()) {
            Object& node = m_target.objects.emplace_back();
            node.id = ids.next_sum();
            node.version = counter(versions.empty() ? 0 : static_cast<int32_t>(versions.next()));
            node.timestamp = timestamp(sum_of(times));
            node.changeset = counter(sum_of(changesets));
            node.uid = std::max(static_cast<int32_t>(sum_of(uids)), 0);
            node.user = users.empty() ? "" : string(users.next_sum());
            node.state = visibles.empty() || visibles.next() != 0 ? State::visible : State::deleted;
            const Location point = location(lons.next_sum(), lats.next_sum());
            node.location = node.visible() ? point : Location{};
            m_tags.clear();
            for (uint64_t key = 0; m_tags.size() <= object_limits::tags && !tags.empty() && (key = tags.next()) != 0;) {
                m_tags.push_back({string(key), string(tags.next())});
            }
            node.tags =
                list<Tag>(m_tags.size(), object_limits::tags, [next = m_tags.begin()]() mutable { return *next++; });
            if (m_has_long_string || node.tags.size() > object_limits::tags || node.id < 0 ||
                node.id > object_limits::id) {
                check_limits(node);
            }
        }
    }

    /// Nodes, ways and relations number their first four fields alike.
    Object& start_object(Type type, const PbfFields& fields) {
        using Field = format::Way;
        using Info = format::Info;
        make_room(1);
        Object& object = m_target.objects.emplace_back();
        object.type = type;
        object.id = fields.number(Field::required_int64_id);
        const PbfFields info(fields.view(Field::optional_Info_info));
        object.version = counter(static_cast<int32_t>(info.number(Info::optional_int32_version)));
        object.timestamp = timestamp(info.number(Info::optional_int64_timestamp));
        object.changeset = counter(info.number(Info::optional_int64_changeset));
        object.uid = std::max(static_cast<int32_t>(info.number(Info::optional_int32_uid)), 0);
        const int64_t user = info.number(Info::optional_uint32_user_sid, -1);
        object.user = user == -1 ? "" : string(user);
        object.state = info.number(Info::optional_bool_visible, 1) != 0 ? State::visible : State::deleted;
        Column keys = fields.column(Field::packed_uint32_keys);
        Column values = fields.column(Field::packed_uint32_vals);
        object.tags = list<Tag>(keys.size(), object_limits::tags,
                                [&] { return Tag{string(keys.next()), string(values.next())}; });
        return object;
    }

    void read_node(const PbfFields& fields) {
        using Field = format::Node;
        const auto is_missing = [&](Field field) { return fields.number(field, 0) != fields.number(field, 1); };
        Object& node = start_object(Type::node, fields);
        node.id = protozero::decode_zigzag64(node.id);
        if (node.visible() && !is_missing(Field::required_sint64_lon) && !is_missing(Field::required_sint64_lat)) {
            node.location = location(protozero::decode_zigzag64(fields.number(Field::required_sint64_lon)),
                                     protozero::decode_zigzag64(fields.number(Field::required_sint64_lat)));
        }
        check_limits(node);
    }

    void read_way(const PbfFields& fields) {
        using Field = format::Way;
        Object& way = start_object(Type::way, fields);
        Column references = fields.column(Field::packed_sint64_refs);
        const auto nodes = way.nodes =
            list<Id>(references.size(), object_limits::members, [&] { return references.next_sum(); });
        check_limits(way);
        Column lats = fields.column(Field::packed_sint64_lat);
        Column lons = fields.column(Field::packed_sint64_lon);
        for (size_t i = 0; i < nodes.size() && !lats.empty(); ++i) {
            make_room(1);
            imply_node(nodes[i], location(lons.next_sum(), lats.next_sum()), m_target);
        }
    }

    void read_relation(const PbfFields& fields) {
        using Field = format::Relation;
        Object& relation = start_object(Type::relation, fields);
        Column roles = fields.column(Field::packed_int32_roles_sid);
        Column ids = fields.column(Field::packed_sint64_memids);
        Column types = fields.column(Field::packed_MemberType_types);
        relation.members = list<Member>(ids.size(), object_limits::members, [&] {
            const uint64_t type = types.next();
            if (type >= all_types.size()) {
                throw std::runtime_error("a member has an unknown type");
            }
            return Member{static_cast<Type>(type), ids.next_sum(), string(roles.next())};
        });
        check_limits(relation);
    }

    /// A list that is too long is cut just past the limit, which `check_limits` then reports.
    template <typename Value, typename Read>
    std::span<const Value> list(size_t count, size_t limit, Read read) {
        const auto values = m_target.allocate<Value>(std::min(count, limit + 1));
        for (Value& value : values) {
            value = read();
        }
        return values;
    }

    void make_room(size_t count) const {
        if (m_target.objects.size() - m_first + count > most_in_block) {
            fail<Refusal>("a PBF block holds more than the limit of {} objects", most_in_block);
        }
    }

    std::string_view string(uint64_t index) {
        if (index >= m_strings.size()) {
            throw std::runtime_error("it uses a string that it lacks");
        }
        if ((m_text_bytes += m_strings[index].size()) > most_text_megabytes << 20U) {
            fail<Refusal>("a PBF block spells out more than the limit of {}MB of text", most_text_megabytes);
        }
        return m_strings[index];
    }

    /// Writers give -1 for a version or changeset that they do not know.
    static uint32_t counter(int64_t value) {
        if (value < -1 || value > UINT32_MAX) {
            throw std::runtime_error("a version or changeset is out of range");
        }
        return static_cast<uint32_t>(std::max<int64_t>(value, 0));
    }

    uint32_t timestamp(int64_t value) const {
        return static_cast<uint32_t>(std::clamp<int64_t>(scaled(value, m_date_granularity, 0) / 1000, 0, UINT32_MAX));
    }

    Location location(int64_t lon, int64_t lat) const {
        const int64_t x = scaled(lon, m_granularity, m_lon_offset) / 100;
        const int64_t y = scaled(lat, m_granularity, m_lat_offset) / 100;
        return std::abs(x) <= Location::max_x && std::abs(y) <= Location::max_y
                   ? Location{static_cast<int32_t>(x), static_cast<int32_t>(y)}
                   : Location{};
    }

    /// Computed unsigned, because damaged data may overflow it, which is undefined for signed numbers.
    static int64_t scaled(uint64_t value, uint64_t factor, uint64_t offset) {
        return static_cast<int64_t>(value * factor + offset);
    }

    ObjectBuffer& m_target;
    size_t m_first;
    size_t m_text_bytes = 0;
    std::vector<std::string_view> m_strings;
    bool m_has_long_string = false;
    std::vector<Tag> m_tags;
    int64_t m_granularity = 100;
    int64_t m_date_granularity = 1000;
    int64_t m_lat_offset = 0;
    int64_t m_lon_offset = 0;
};

} // namespace

void decode_pbf_block(std::string_view block, ObjectBuffer& target) {
    PbfBlockDecoder(target).decode(block);
}

} // namespace osmdex
