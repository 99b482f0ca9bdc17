#include "osm/block.hpp"

#include "base/strings.hpp"
#include "base/varint.hpp"

namespace osmdex {
namespace {

/// Which fields follow. One that does not is empty or, for the first four, as in the version before.
enum Fields : unsigned {
    has_version = 1U << 0U,
    has_timestamp = 1U << 1U,
    has_author = 1U << 2U,
    has_commit = 1U << 3U,
    has_location = 1U << 4U,
    has_tags = 1U << 5U,
    has_delay = 1U << 6U,
    state_shift = 7, ///< two bits
    is_modified = 1U << 9U,
};

/// What the next values are written as differences from.
struct Previous {
    Previous() { object.location = {0, 0}; }

    Object object;
    Id node = 0;
    PerType<Id> member{};
};

/// A string's first use in a block spells it out; later ones give its number.
struct KnownString {
    std::string_view text;
    uint32_t uid = 0; ///< the uid last seen with this text as user name
};

class BlockEncoder {
public:
    size_t size() const { return m_text.size(); }

    void add(const Object& object) {
        m_current = &object;
        Object& previous = m_previous.object;
        const unsigned fields = fields_of(object);
        m_out.number(fields);
        m_out.delta(previous.id, object.id);
        if ((fields & has_version) != 0) {
            m_out.number(previous.version = object.version);
        }
        if ((fields & has_timestamp) != 0) {
            m_out.delta(previous.timestamp, object.timestamp);
        }
        if ((fields & has_author) != 0) {
            m_out.delta(previous.changeset, object.changeset);
            m_out.delta(string(previous.user = object.user).uid, previous.uid = object.uid);
        }
        if ((fields & has_commit) != 0) {
            m_out.number(previous.commit = object.commit);
        }
        if ((fields & has_delay) != 0) {
            m_out.number(object.time - object.timestamp);
        }
        if ((fields & has_location) != 0) {
            m_out.delta(previous.location.x, object.location.x);
            m_out.delta(previous.location.y, object.location.y);
        }
        if ((fields & has_tags) != 0) {
            m_out.number(object.tags.size());
            for (const Tag& tag : object.tags) {
                string(tag.key);
                string(tag.value);
            }
        }
        add_members(object);
    }

    std::string finish() {
        std::string bytes = m_text.str();
        m_text.clear();
        m_previous = {};
        m_strings.clear();
        std::ranges::fill(m_table, 0);
        return bytes;
    }

private:
    unsigned fields_of(const Object& object) const {
        const Object& previous = m_previous.object;
        const bool same_author =
            object.changeset == previous.changeset && object.uid == previous.uid && object.user == previous.user;
        return (object.version != previous.version ? has_version : 0U) |
               (object.timestamp != previous.timestamp ? has_timestamp : 0U) | (same_author ? 0U : has_author) |
               (object.commit != previous.commit ? has_commit : 0U) | (object.location.known() ? has_location : 0U) |
               (object.tags.empty() ? 0U : has_tags) | (object.time > object.timestamp ? has_delay : 0U) |
               static_cast<unsigned>(object.state) << state_shift | (object.is_modified ? is_modified : 0U);
    }

    void add_members(const Object& object) {
        if (object.type == Type::way) {
            m_out.number(object.nodes.size());
            for (const Id node : object.nodes) {
                m_out.delta(m_previous.node, node);
            }
        } else if (object.type == Type::relation) {
            m_out.number(object.members.size());
            for (const Member& member : object.members) {
                m_out.number(static_cast<unsigned>(member.type));
                m_out.delta(m_previous.member[member.type], member.id);
                string(member.role);
            }
        }
    }

    KnownString& string(std::string_view text) {
        uint32_t& number = table_entry(text);
        m_out.number(number);
        if (number != 0) {
            return m_strings[number - 1];
        }
        if (!is_utf8(text)) {
            fail("{} holds text that is not UTF-8", to_string(m_current->object_id()));
        }
        m_out.string(text);
        m_strings.push_back({text});
        number = static_cast<uint32_t>(m_strings.size());
        if (2 * m_strings.size() > m_table.size()) {
            m_table.assign(4 * m_table.size(), 0);
            for (uint32_t i = 0; i < m_strings.size(); ++i) {
                table_entry(m_strings[i].text) = i + 1;
            }
        }
        return m_strings.back();
    }

    // Open addressing: a node-based map would spend the encoder's time on allocations.
    uint32_t& table_entry(std::string_view text) {
        for (size_t slot = StringHash{}(text);; ++slot) {
            uint32_t& number = m_table[slot & (m_table.size() - 1)];
            if (number == 0 || m_strings[number - 1].text == text) {
                return number;
            }
        }
    }

    Text m_text;
    VarintWriter m_out{m_text};
    Previous m_previous;
    const Object* m_current = nullptr;
    std::vector<KnownString> m_strings;
    std::vector<uint32_t> m_table = std::vector<uint32_t>(2048);
};

class BlockDecoder {
public:
    BlockDecoder(Type type, std::string_view bytes, ObjectBuffer& buffer) : m_buffer(buffer), m_in(buffer.copy(bytes)) {
        m_previous.object.type = type;
        m_strings.reserve(256);
    }

    void read_all() {
        while (!m_in.at_end()) {
            read_object();
        }
    }

private:
    void read_object() {
        Object& previous = m_previous.object;
        const uint64_t fields = m_in.number();
        m_in.delta(previous.id);
        if ((fields & has_version) != 0) {
            previous.version = static_cast<uint32_t>(m_in.number());
        }
        if ((fields & has_timestamp) != 0) {
            m_in.delta(previous.timestamp);
        }
        if ((fields & has_author) != 0) {
            m_in.delta(previous.changeset);
            KnownString& user = string();
            previous.user = user.text;
            previous.uid = m_in.delta(user.uid);
        }
        if ((fields & has_commit) != 0) {
            previous.commit = static_cast<uint32_t>(m_in.number());
        }
        // Field by field, since copying a struct that was just written stalls the processor.
        Object& object = m_buffer.objects.emplace_back();
        object.id = previous.id;
        object.type = previous.type;
        object.state = checked((fields & ~uint64_t{is_modified}) >> state_shift, State::implied);
        object.is_modified = (fields & is_modified) != 0;
        object.version = previous.version;
        object.timestamp = previous.timestamp;
        object.time = previous.timestamp + static_cast<uint32_t>((fields & has_delay) != 0 ? m_in.number() : 0);
        object.changeset = previous.changeset;
        object.uid = previous.uid;
        object.commit = previous.commit;
        object.user = previous.user;
        if ((fields & has_location) != 0) {
            object.location.x = m_in.delta(previous.location.x);
            object.location.y = m_in.delta(previous.location.y);
        }
        if ((fields & has_tags) != 0) {
            object.tags = list<Tag>([&] { return Tag{string().text, string().text}; });
        }
        if (object.type == Type::way) {
            object.nodes = list<Id>([&] { return m_in.delta(m_previous.node); });
        } else if (object.type == Type::relation) {
            object.members = list<Member>([&] {
                const Type type = checked(m_in.number(), Type::relation);
                return Member{type, m_in.delta(m_previous.member[type]), string().text};
            });
        }
    }

    template <typename Value, typename Read>
    std::span<const Value> list(Read read) {
        const auto values = m_buffer.allocate<Value>(m_in.count());
        for (Value& value : values) {
            value = read();
        }
        return values;
    }

    template <typename Enum>
    static Enum checked(uint64_t value, Enum last) {
        if (value > static_cast<uint64_t>(last)) {
            VarintReader::damaged();
        }
        return static_cast<Enum>(value);
    }

    KnownString& string() {
        const uint64_t number = m_in.number();
        if (number > m_strings.size()) {
            VarintReader::damaged();
        }
        return number == 0 ? m_strings.emplace_back(KnownString{m_in.string()}) : m_strings[number - 1];
    }

    ObjectBuffer& m_buffer;
    VarintReader m_in;
    Previous m_previous;
    std::vector<KnownString> m_strings;
};

} // namespace

std::vector<Block> encode_blocks(std::span<const Object> sorted, BlockSize size, Remainder remainder) {
    std::vector<Block> blocks;
    BlockEncoder encoder;
    size_t first = 0;
    for (size_t i = 0; i < sorted.size(); ++i) {
        const Object& object = sorted[i];
        encoder.add(object);
        const size_t count = i + 1 - first;
        const bool type_ends = i + 1 == sorted.size() || sorted[i + 1].type != object.type;
        const bool few_left = remainder == Remainder::join && sorted.size() - i < count / 2;
        const bool full = (encoder.size() >= size.bytes || count >= size.versions) && !few_left;
        if (type_ends || (full && sorted[i + 1].id != object.id)) {
            blocks.push_back(
                {object.type, sorted[first].id, object.id, static_cast<uint32_t>(count), encoder.finish()});
            first = i + 1;
        }
    }
    return blocks;
}

void decode_block(Type type, std::string_view bytes, ObjectBuffer& buffer) {
    BlockDecoder(type, bytes, buffer).read_all();
}

} // namespace osmdex
