#pragma once

#include "input/osm_reader.hpp"
#include "input/xml_parser.hpp"

namespace osmdex {

/// Turns the elements of OSM XML into objects.
class OsmXmlParser : public XmlParser {
public:
    static std::unique_ptr<OsmXmlParser> make();

    /// Whether what comes next means the same whatever came before.
    virtual bool is_between_objects() const = 0;

    FileHeader header;
    ObjectBuffer parsed;
};

} // namespace osmdex
