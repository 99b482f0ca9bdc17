// OSM XML as editors and Overpass write it. libosmium's parser passes over JOSM's deletions and Overpass's
// member geometry, centres and error remarks, each of which changes the result.

#include "input/osm_xml.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

#include <osmium/osm/location.hpp>

namespace osmdex {
namespace {

/// Overpass gives a member's points without node ids. This makes up an id from the location, far below any real id, so
/// that equal locations become the same node.
Id id_of_location(Location point) {
    constexpr int64_t rows = int64_t{2} * Location::max_y + 1;
    return point.known() ? lowest_id + 2 + (int64_t{point.x} + Location::max_x) * rows + point.y + Location::max_y
                         : lowest_id + 1;
}

class ElementParser : public OsmXmlParser {
public:
    bool is_between_objects() const override { return depth() == 1 && header.content == FileHeader::Content::snapshot; }

private:
    void start_element(std::string_view name, Attributes attributes) override {
        if (m_in_object) {
            start_child(name, attributes);
        } else if (depth() == 0) {
            start_root(name, attributes);
        } else if (const auto type = parse_type(name)) {
            start_object(*type, attributes);
        } else if (name == "delete") {
            m_in_delete = true;
        } else if (name == "modify") {
            m_in_modify = true;
        } else if (name == "remark" || name == "error") {
            m_remark.emplace();
        } else if (name == "action") {
            fail("this is an augmented diff, not an OSM data or change file");
        } else if (name == "meta") {
            header.timestamp = parse_time(attribute(attributes, "osm_base"));
        }
    }

    void end_element(std::string_view name) override {
        if (m_in_object && depth() == m_object_depth) {
            end_object();
        } else if (name == "member" && !m_member_nodes.empty()) {
            imply(Type::way, m_members.back().id).nodes = m_member_nodes;
            parsed.add(m_implied);
            m_member_nodes.clear();
        } else if (name == "delete" || name == "modify") {
            m_in_delete = m_in_modify = false;
        } else if (m_remark && (name == "remark" || name == "error")) {
            // Overpass also uses remarks for harmless notes.
            if (name == "error" || lower_case(*m_remark).contains("error")) {
                fail("the query that made this file failed, so it is incomplete: {}", trim(*m_remark));
            }
            m_remark.reset();
        }
        if (!m_in_object) {
            record_done();
        }
    }

    void text(std::string_view piece) override {
        if (m_remark && m_remark->size() < object_limits::text_bytes) {
            *m_remark += piece;
        }
    }

    void start_root(std::string_view name, Attributes attributes) {
        if (name != "osm" && name != "osmChange") {
            fail("not an OSM file: its XML begins with <{}>{}", name,
                 name == "html" ? "; this is a web page, so check the download's address and login" : "");
        }
        if (const auto version = attribute(attributes, "version"); !version.empty() && version != "0.6") {
            fail("this is OSM XML of version {}; only 0.6 can be read", version);
        }
        if (name == "osmChange") {
            header.content = FileHeader::Content::changes;
        }
        header.timestamp = parse_time(attribute(attributes, "timestamp"));
        header.generator = attribute(attributes, "generator");
    }

    void start_object(Type type, Attributes attributes) {
        m_in_object = true;
        m_object_depth = depth();
        m_object = {};
        m_object.type = type;
        m_object.id = number<Id>("id", attribute(attributes, "id"));
        m_object.location = type == Type::node ? location(attributes) : Location{};
        // In a change file, a negative id under <modify> means an object that an earlier file created, and not a new
        // one.
        m_object.is_modified = m_in_modify && m_object.id < 0;
        bool deleted = m_in_delete;
        for (; *attributes != nullptr; attributes += 2) {
            const std::string_view name = attributes[0];
            const std::string_view value = attributes[1];
            if (value.empty()) {
                continue;
            }
            if (name == "version") {
                m_object.version = counter(name, value);
            } else if (name == "timestamp") {
                m_object.timestamp = timestamp(value);
            } else if (name == "changeset") {
                m_object.changeset = counter(name, value);
            } else if (name == "uid") {
                m_object.uid = counter(name, value);
            } else if (name == "user") {
                m_object.user = m_strings.copy(value);
            } else if ((name == "visible" && value == "false") || (name == "action" && value == "delete")) {
                deleted = true;
            } else if (name == "action" && value == "modify") {
                m_object.is_modified = true;
            }
        }
        m_object.state = deleted ? State::deleted : State::visible;
    }

    void start_child(std::string_view name, Attributes attributes) {
        if (name == "nd" && m_object.type == Type::way) {
            m_nodes.push_back(node_reference(attributes));
        } else if (name == "tag") {
            m_tags.push_back({m_strings.copy(attribute(attributes, "k")), m_strings.copy(attribute(attributes, "v"))});
        } else if (name == "nd" && !m_members.empty()) {
            m_member_nodes.push_back(node_reference(attributes));
        } else if (name == "member" && m_object.type == Type::relation) {
            const auto type = parse_type(attribute(attributes, "type"));
            if (!type) {
                bad_value("member type", attribute(attributes, "type"));
            }
            const Id id =
                type == Type::node ? node_reference(attributes) : number<Id>("ref", attribute(attributes, "ref"));
            m_members.push_back({*type, id, m_strings.copy(attribute(attributes, "role"))});
        } else if (name == "center") {
            m_object.location = location(attributes);
        }
    }

    void end_object() {
        m_object.tags = m_tags;
        m_object.nodes = m_nodes;
        m_object.members = m_members;
        check_limits(m_object);
        parsed.add(m_object);
        if (constexpr size_t often = 4096; ++m_objects_since_clear == often) {
            m_strings.clear();
            m_objects_since_clear = 0;
        }
        m_tags.clear();
        m_nodes.clear();
        m_members.clear();
        m_in_object = false;
    }

    Id node_reference(Attributes attributes) {
        const Location point = attributes[0] != nullptr && attributes[2] != nullptr ? location(attributes) : Location{};
        const std::string_view ref = attribute(attributes, "ref");
        const Id id = ref.empty() ? id_of_location(point) : number<Id>("ref", ref);
        if (point.known()) {
            imply(Type::node, id).location = point;
            parsed.add(m_implied);
        }
        return id;
    }

    Object& imply(Type type, Id id) {
        m_implied = {};
        m_implied.type = type;
        m_implied.id = id;
        m_implied.state = State::implied;
        return m_implied;
    }

    Location location(Attributes attributes) const {
        const std::string_view lon = attribute(attributes, "lon");
        const std::string_view lat = attribute(attributes, "lat");
        if (lon.empty() || lat.empty()) {
            return {};
        }
        try {
            osmium::Location point;
            // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
            point.set_lon(lon.data()).set_lat(lat.data()); // Expat ends its strings with a zero
            return point.valid() ? Location{point.x(), point.y()} : Location{};
        } catch (const osmium::invalid_location&) {
            bad_value("position", fmt::format("{} {}", lon, lat));
        }
    }

    template <typename Number>
    Number number(std::string_view name, std::string_view value) const {
        const auto parsed = parse_number<Number>(value);
        if (!parsed) {
            bad_value(name, value);
        }
        return *parsed;
    }

    /// Converters write -1 for a version, changeset or uid that they do not know.
    uint32_t counter(std::string_view name, std::string_view value) const {
        return value == "-1" ? 0 : number<uint32_t>(name, value);
    }

    uint32_t timestamp(std::string_view value) const {
        const auto time = parse_time(value);
        if (!time || *time > UINT32_MAX) {
            bad_value("timestamp", value);
        }
        return static_cast<uint32_t>(std::max<Time>(*time, 0));
    }

    [[noreturn]] void bad_value(std::string_view name, std::string_view value) const {
        fail("{}: \"{}\" is not a valid {}",
             name == "id" ? std::string(name_of(m_object.type)) : to_string(m_object.object_id()), value.substr(0, 100),
             name);
    }

    bool m_in_delete = false;
    bool m_in_modify = false;
    std::optional<std::string> m_remark;

    // The object being read.
    bool m_in_object = false;
    int m_object_depth = 0;
    Object m_object;
    Object m_implied;
    ObjectBuffer m_strings;
    size_t m_objects_since_clear = 0;
    std::vector<Tag> m_tags;
    std::vector<Id> m_nodes;
    std::vector<Member> m_members;
    std::vector<Id> m_member_nodes;
};

} // namespace

std::unique_ptr<OsmXmlParser> OsmXmlParser::make() {
    return std::make_unique<ElementParser>();
}

} // namespace osmdex
