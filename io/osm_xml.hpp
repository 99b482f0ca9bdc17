#pragma once

#include "io/osm_reader.hpp"
#include "io/xml_parser.hpp"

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
