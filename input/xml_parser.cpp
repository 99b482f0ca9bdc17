#include "input/xml_parser.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "input/osm_reader.hpp"

#include <expat.h>

namespace osmdex {

// An exception must not pass through Expat's C frames.
template <typename Call>
void XmlParser::guarded(void* self, Call call) {
    auto& parser = *static_cast<XmlParser*>(self);
    try {
        if (!parser.m_failure) {
            call(parser);
        }
    } catch (...) {
        parser.m_failure = std::current_exception();
        XML_StopParser(parser.m_parser, XML_FALSE);
    }
}

XmlParser::XmlParser() : m_parser(XML_ParserCreate(nullptr)) {
    static constexpr int deepest = 32;
    XML_SetUserData(m_parser, this);
    XML_SetStartElementHandler(m_parser, [](void* self, const char* name, const char** attributes) {
        guarded(self, [&](XmlParser& parser) {
            if (parser.m_depth >= deepest) {
                fail("elements are nested more than {} deep", deepest);
            }
            parser.enter(name, attributes);
        });
    });
    XML_SetEndElementHandler(
        m_parser, [](void* self, const char* name) { guarded(self, [&](XmlParser& parser) { parser.leave(name); }); });
    XML_SetCharacterDataHandler(m_parser, [](void* self, const char* text, int size) {
        guarded(self, [&](XmlParser& parser) { parser.text({text, static_cast<size_t>(size)}); });
    });
    XML_SetEntityDeclHandler(m_parser, [](void* self, auto...) {
        guarded(self, [](XmlParser&) { fail("XML entity declarations are not accepted"); });
    });
}

XmlParser::~XmlParser() {
    XML_ParserFree(m_parser);
}

void XmlParser::feed(std::string_view bytes) {
    const bool last = bytes.empty();
    if (!std::exchange(m_started, true)) {
        // Pasted XML often has a blank line before its declaration, which Expat would refuse.
        bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
    }
    if ((m_bytes_in_record += bytes.size()) > object_limits::source_bytes) {
        fail("line {}: one object takes more than the limit of {} of XML",
             m_lines_skipped + XML_GetCurrentLineNumber(m_parser), format_size(object_limits::source_bytes));
    }
    if (XML_Parse(m_parser, bytes.data(), static_cast<int>(bytes.size()), last ? 1 : 0) == XML_STATUS_OK) {
        return;
    }
    const auto line = m_lines_skipped + XML_GetCurrentLineNumber(m_parser);
    if (m_failure) {
        try {
            std::rethrow_exception(m_failure);
        } catch (const Error& error) {
            fail("line {}: {}", line, error.what());
        }
    }
    fail("line {}: {}: {}", line, last ? "the XML is truncated" : "the XML is damaged",
         XML_ErrorString(XML_GetErrorCode(m_parser)));
}

std::string_view XmlParser::attribute(Attributes attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
        if (name == attributes[0]) {
            return attributes[1];
        }
    }
    return {};
}

} // namespace osmdex
