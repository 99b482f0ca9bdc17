#pragma once

#include "mapping/document_options.hpp"
#include "output/rows.hpp"
#include "pipeline/data_source.hpp"
#include "pipeline/region_choice.hpp"

namespace osmdex {

struct ExportJob {
    enum class Content { bulk_actions, rows, pbf };

    DataSource source;               ///< files or a store
    std::string time;                ///< as `--time` spells it; empty for the latest state
    std::vector<RegionChoice> areas; ///< an object must reach into each of them
    DocumentChoices documents;

    std::string output = "-"; ///< a file, or standard output
    bool overwrite = false;
    Content content = Content::bulk_actions;
    RowOptions rows;
    std::string index = "osm";
    std::string mapping_folder; ///< if not empty, the bodies that create the indices go here
};

/// Writes the documents, or the objects themselves. The output appears whole or not at all.
PerType<Tally> run_export(const ExportJob& job);

} // namespace osmdex
