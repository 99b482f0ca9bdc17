#pragma once

#include "output/rows.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The words for `--format` that all commands with rows take, each with what it stands for in that command.
template <typename Format>
std::vector<std::pair<std::string, Format>> row_formats() {
    return {{"table", RowFormat::table},           {"csv", RowFormat::csv},
            {"geojson", RowFormat::geojson},       {"geojsonl", RowFormat::geojsonl},
            {"geojsonseq", RowFormat::geojsonseq}, {"html", RowFormat::html}};
}

inline void declare_columns(Options& options, std::optional<std::string>& columns) {
    options.value("--columns", "LIST", "Only these tags and properties, as in name,addr:street,@id,@length,@wkt",
                  [&](const std::string& list) { columns = list; });
}

} // namespace osmdex
