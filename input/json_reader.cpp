// The JSON of Overpass and of the OSM API. It has the same content as their XML, so each element is read as JSON and
// then given to the handlers of the XML reader.

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "input/osm_xml.hpp"

#include <ranges>
#include <streambuf>

namespace osmdex {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Cuts a JSON text into its values. The library parses only whole texts, and a file may be larger than the memory.
class JsonCutter : std::streambuf {
public:
    explicit JsonCutter(const File& file) : m_stream(file) {}

    uint64_t offset() const { return m_stream.offset(); }
    bool at_end() { return peek() == EOF; }
    bool accept(char symbol) { return peek() == symbol && sbumpc() != EOF; }

    /// A discarded value if the text is not JSON.
    OrderedJson next_value() {
        constexpr int deepest = 20;
        std::string text;
        int depth = 0;
        bool is_in_string = false;
        for (int c = peek(); c != EOF; c = snextc()) {
            if (!is_in_string && depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']')) {
                break;
            }
            text += static_cast<char>(c);
            if (is_in_string && c == '\\') {
                text += static_cast<char>(snextc());
            } else if (c == '"') {
                is_in_string = !is_in_string;
            } else if (!is_in_string) {
                depth += (c == '{' || c == '[' ? 1 : 0) - (c == '}' || c == ']' ? 1 : 0);
            }
            if (depth > deepest || text.size() > object_limits::source_bytes) {
                fail<Refusal>("an element is over the limit of {} MB, or nested over {} deep",
                              object_limits::source_bytes >> 20U, deepest);
            }
        }
        return OrderedJson::parse(text, nullptr, /*allow_exceptions=*/false);
    }

private:
    /// The next character that is not white space, without taking it.
    int peek() {
        while (sgetc() != EOF && std::isspace(sgetc()) != 0) {
            sbumpc();
        }
        return sgetc();
    }

    int_type underflow() override {
        const bool is_first = m_stream.offset() == 0;
        m_piece = is_first ? without_byte_order_mark(m_stream.next()) : m_stream.next();
        setg(m_piece.data(), m_piece.data(), m_piece.data() + m_piece.size());
        return m_piece.empty() ? EOF : traits_type::to_int_type(m_piece[0]);
    }

    ByteStream m_stream;
    std::string m_piece;
};

/// The plain values of a JSON object, as the attributes of an XML element.
class AttributeList {
public:
    AttributeList() = default;
    explicit AttributeList(const OrderedJson& object) {
        for (const auto& [name, value] : object.items()) {
            if (value.is_primitive() && !value.is_null()) {
                add(name, value);
            }
        }
    }

    AttributeList& add(const std::string& name, const OrderedJson& value) {
        m_texts.push_back(name);
        m_texts.push_back(value.is_string() ? value.get<std::string>() : value.dump());
        if (m_texts.back().contains('\0')) {
            fail("a text has the character NUL");
        }
        return *this;
    }

    XmlParser::Attributes pointers() {
        m_pointers.assign_range(m_texts | std::views::transform([](const std::string& text) { return text.c_str(); }));
        m_pointers.push_back(nullptr);
        return m_pointers.data();
    }

private:
    std::vector<std::string> m_texts;
    std::vector<const char*> m_pointers;
};

class JsonReader : public OsmReader {
public:
    explicit JsonReader(const File& file) : m_json(file) {
        require('{');
        m_parser->enter("osm", AttributeList().pointers());
    }

    Piece next() override {
        while (!m_has_ended && m_parser->parsed.objects.size() < objects_per_piece) {
            m_is_in_elements ? read_element() : read_member();
        }
        return piece_of(std::exchange(m_parser->parsed, {}));
    }

    uint64_t offset() const override { return m_json.offset(); }

private:
    [[noreturn]] void fail_as_broken() const {
        fail("the JSON is truncated or damaged after {} elements; download or copy it again", m_elements);
    }

    void require(char symbol) {
        if (!m_json.accept(symbol)) {
            fail_as_broken();
        }
    }

    OrderedJson read_value() {
        OrderedJson value = m_json.next_value();
        if (value.is_discarded()) {
            fail_as_broken();
        }
        return value;
    }

    /// Reads one member of the outer object.
    void read_member() {
        if (m_json.accept('}')) {
            return end_file();
        }
        const OrderedJson name = read_value();
        require(':');
        if (name == "elements") {
            require('[');
            m_has_elements = true;
            m_is_in_elements = !m_json.accept(']');
        } else if (name == "features" || name == "geometry" || name == "coordinates") {
            fail("this is GeoJSON, not an OSM file; from Overpass, export the raw data");
        } else if (const OrderedJson value = read_value(); name == "osm3s" && value.contains("timestamp_osm_base")) {
            const OrderedJson& time = value["timestamp_osm_base"];
            header.timestamp = time.is_string() ? parse_time(time.get<std::string>()) : std::nullopt;
        } else if ((name == "remark" || name == "error") && value.is_string()) {
            add_child(name.get<std::string>(), {}, [&] { m_parser->text(value.get<std::string>()); });
        }
        if (!m_is_in_elements) {
            end_member();
        }
    }

    void end_member() {
        if (!m_json.accept(',')) {
            require('}');
            end_file();
        }
    }

    void end_file() {
        if (!m_has_elements || !m_json.at_end()) {
            fail("this is JSON, but not that of Overpass or the OSM API, which is one object with `elements`");
        }
        m_has_ended = true;
    }

    void read_element() {
        const OrderedJson element = read_value();
        ++m_elements;
        try {
            pass_on(element);
        } catch (const OrderedJson::exception&) {
            fail("element {} does not have the form that Overpass and the OSM API give it", m_elements);
        }
        if (!m_json.accept(',')) {
            require(']');
            m_is_in_elements = false;
            end_member();
        }
    }

    void add_child(std::string_view name, AttributeList attributes, const std::function<void()>& content = nullptr) {
        m_parser->enter(name, attributes.pointers());
        if (content) {
            content();
        }
        m_parser->leave(name);
    }

    /// The ids or the points may be missing. A point is null where Overpass has cut the geometry to a box.
    void add_nodes(const OrderedJson& owner) {
        const OrderedJson ids = owner.value("nodes", OrderedJson::array());
        const OrderedJson points = owner.value("geometry", OrderedJson::array());
        for (size_t i = 0; i < std::max(ids.size(), points.size()); ++i) {
            AttributeList node =
                i < points.size() && points.at(i).is_object() ? AttributeList(points.at(i)) : AttributeList();
            add_child("nd", i < ids.size() ? node.add("ref", ids.at(i)) : node);
        }
    }

    void pass_on(const OrderedJson& element) {
        if (element.contains("error")) {
            fail("the request that made this file failed, so it is incomplete: {:.200}", element["error"].dump());
        }
        const std::string type = element.at("type");
        if (!parse_type(type)) {
            return; // such as Overpass's areas and counts
        }
        add_child(type, AttributeList(element), [&] {
            add_nodes(element);
            for (const OrderedJson& member : element.value("members", OrderedJson::array())) {
                add_child("member", AttributeList(member), [&] { add_nodes(member); });
            }
            if (element.contains("center")) {
                add_child("center", AttributeList(element.at("center")));
            }
            for (const OrderedJson tags = element.value("tags", OrderedJson::object());
                 const auto& [key, value] : tags.items()) {
                add_child("tag", AttributeList().add("k", key).add("v", value));
            }
        });
    }

    JsonCutter m_json;
    std::unique_ptr<OsmXmlParser> m_parser = OsmXmlParser::make();
    uint64_t m_elements = 0;
    bool m_has_elements = false;
    bool m_is_in_elements = false;
    bool m_has_ended = false;
};

} // namespace

std::unique_ptr<OsmReader> open_json(const File& file) {
    return std::make_unique<JsonReader>(file);
}

} // namespace osmdex
