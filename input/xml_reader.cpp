#include "base/strings.hpp"
#include "input/osm_xml.hpp"

namespace osmdex {
namespace {

bool starts_object(std::string_view text) {
    return text.starts_with("<node ") || text.starts_with("<way ") || text.starts_with("<relation ");
}

/// Whether there is a comment, a CDATA section or the like, in which a `<` need not start an element.
bool has_special_markup(std::string_view text) {
    return std::ranges::any_of(std::string_view("!?"), [&](char mark) {
        size_t at = text.find(mark, 1);
        while (at != std::string_view::npos && text[at - 1] != '<') {
            at = text.find(mark, at + 1);
        }
        return at != std::string_view::npos;
    });
}

/// Reads XML on all cores. A main parser goes through the file, but long runs of whole objects are cut out of its
/// input, and each run is parsed later, on any thread, by a parser of its own.
class XmlReader : public OsmReader {
public:
    explicit XmlReader(const File& file) : m_stream(file), m_pending(m_stream.next()) {
        const size_t root = m_pending.find("<osm");
        const std::string prolog = lower_case(std::string_view(m_pending).substr(0, root));
        m_may_cut = root != std::string::npos && !prolog.contains("<!") &&
                    (!prolog.contains("encoding") || prolog.contains("utf-8"));
        feed(m_may_cut ? root : 0);
    }

    Piece next() override {
        std::string run;
        while (run.empty() && !m_ended && m_parser->parsed.objects.size() < objects_per_piece) {
            run = advance();
        }
        header = m_parser->header;
        Piece own = piece_of(std::exchange(m_parser->parsed, {}));
        if (run.empty()) {
            return own;
        }
        const uint64_t lines_before = m_lines;
        const uint64_t lines = std::ranges::count(run, '\n');
        m_parser->skip_lines(lines);
        m_lines += lines;
        return [own = std::move(own), run = std::move(run), lines_before](ObjectBuffer& target) {
            if (own) {
                own(target);
            }
            const auto parser = OsmXmlParser::make();
            std::swap(parser->parsed, target);
            parser->skip_lines(lines_before);
            for (const std::string_view bytes :
                 {std::string_view("<osm>"), std::string_view(run), std::string_view("</osm>"), {}}) {
                parser->feed(bytes);
            }
            std::swap(parser->parsed, target);
        };
    }

    uint64_t offset() const override { return m_stream.offset(); }

private:
    /// Reads more of the file. Returns a run of whole objects for another parser, or nothing if the main parser took
    /// it.
    std::string advance() {
        constexpr size_t run_bytes = size_t{1} << 19U;
        while (m_pending.size() < run_bytes) {
            const std::string_view bytes = m_stream.next();
            if (bytes.empty()) {
                feed(m_pending.size());
                m_parser->feed({});
                m_ended = true;
                return {};
            }
            m_pending += bytes;
        }
        const std::string_view text = m_pending;
        m_may_cut = m_may_cut && !has_special_markup(text);
        size_t first = m_may_cut ? text.find('<') : std::string_view::npos;
        while (first != std::string_view::npos && !starts_object(text.substr(first))) {
            first = text.find('<', first + 1);
        }
        size_t last = text.rfind('<');
        while (first != std::string_view::npos && !starts_object(text.substr(last))) {
            last = text.rfind('<', last - 1);
        }
        if (first == std::string_view::npos || first == last) {
            feed(text.size() - 1); // keep the last byte, which may be the `<` of a `<!` or `<?`
            return {};
        }
        feed(first);
        if (!m_parser->is_between_objects()) {
            feed(last - first);
            return {};
        }
        std::string run = std::exchange(m_pending, m_pending.substr(last - first));
        run.resize(last - first);
        m_pending.reserve(run.capacity());
        return run;
    }

    void feed(size_t count) {
        if (const std::string_view bytes(m_pending.data(), count); !bytes.empty()) {
            m_lines += m_may_cut ? std::ranges::count(bytes, '\n') : 0;
            m_parser->feed(bytes);
            m_pending.erase(0, count);
        }
    }

    ByteStream m_stream;
    std::string m_pending;
    std::unique_ptr<OsmXmlParser> m_parser = OsmXmlParser::make();
    uint64_t m_lines = 0;
    bool m_may_cut = false;
    bool m_ended = false;
};

} // namespace

std::unique_ptr<OsmReader> open_xml(const File& file) {
    return std::make_unique<XmlReader>(file);
}

} // namespace osmdex
