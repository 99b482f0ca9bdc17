#pragma once

#include "mapping/document_options.hpp"

namespace osmdex {

enum class ExportFormat { bulk, geojson, geojsonl, geojsonseq };

struct ExportJob {
    std::vector<std::string> files;
    std::string output = "-"; ///< a file, or standard output
    bool overwrite = false;
    ExportFormat format = ExportFormat::bulk;
    std::string index = "osm";
    std::string mapping_folder; ///< if not empty, the bodies that create the indices go here
    DocumentChoices documents;
};

/// Writes the documents of OSM files. The output appears whole or not at all.
PerType<Tally> run_export(const ExportJob& job);

} // namespace osmdex
