#pragma once

#include <cstdint>
#include <exception>
#include <string_view>

struct XML_ParserStruct; // NOLINT(readability-identifier-naming): Expat's name

namespace osmdex {

/// Wraps Expat so that it throws exceptions and passes string views. It refuses entity declarations, and elements that
/// are too large or nested too deep.
class XmlParser {
public:
    /// An element's attributes: name, value, name, value, and at last null.
    using Attributes = const char**;

    XmlParser();
    XmlParser(const XmlParser&) = delete;
    XmlParser& operator=(const XmlParser&) = delete;
    virtual ~XmlParser();

    /// Parses the next bytes; none mean the end. Errors give the line.
    void feed(std::string_view bytes);

    /// Counts lines that another parser is given, so that errors still name the right one.
    void skip_lines(uint64_t count) { m_lines_skipped += count; }

    // What `feed` finds goes through these. A format that has the same content as some XML may call them in its place.

    void enter(std::string_view name, Attributes attributes) {
        start_element(name, attributes);
        ++m_depth;
    }
    void leave(std::string_view name) {
        --m_depth;
        end_element(name);
    }
    virtual void text(std::string_view /*piece*/) {}

    static std::string_view attribute(Attributes attributes, std::string_view name);

protected:
    virtual void start_element(std::string_view name, Attributes attributes) = 0;
    virtual void end_element(std::string_view name) = 0;

    /// Call after each complete record. The limit on size counts from there.
    void record_done() { m_bytes_in_record = 0; }

    /// How many elements are open around the current one.
    int depth() const { return m_depth; }

private:
    template <typename Call>
    static void guarded(void* self, Call call);

    XML_ParserStruct* m_parser;
    std::exception_ptr m_failure;
    size_t m_bytes_in_record = 0;
    uint64_t m_lines_skipped = 0;
    int m_depth = 0;
    bool m_started = false;
};

} // namespace osmdex
