#pragma once

#include "input/osm_reader.hpp"
#include "input/xml_parser.hpp"

namespace osmdex {

/// Turns the elements of OSM XML into objects.
class OsmXmlParser : public XmlParser {
public:
    static std::unique_ptr<OsmXmlParser> make();

    /// Whether the parser is directly inside the root of a data file, where the objects that follow can be parsed
    /// without knowing what came before. Never so in a change file, where an enclosing <delete> or <modify> matters.
    virtual bool is_between_objects() const = 0;

    FileHeader header;
    ObjectBuffer parsed;
};

} // namespace osmdex
