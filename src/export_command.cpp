#include "base/error.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"
#include "pipeline/export.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"

namespace osmdex {
namespace {

/// Throws UsageError for a name that promises a format which osmdex does not write.
ExportFormat format_for(const Path& output) {
    static const std::map<std::string, ExportFormat> formats{{".geojson", ExportFormat::geojson},
                                                             {".geojsonl", ExportFormat::geojsonl},
                                                             {".geojsons", ExportFormat::geojsonseq},
                                                             {".geojsonseq", ExportFormat::geojsonseq}};
    static const std::set<std::string> foreign{
        ".bz2", ".csv",      ".fgb", ".gpkg",    ".gpx", ".gz",  ".html", ".kml",  ".o5m", ".opl", ".osc", ".osh",
        ".osm", ".topojson", ".wkt", ".parquet", ".pbf", ".shp", ".tsv",  ".xlsx", ".xml", ".xz",  ".zip", ".zst"};
    const std::string ending = lower_case(output.extension().string());
    if (foreign.contains(ending)) {
        fail<UsageError>("export does not write {} files; name the output .ndjson for bulk actions, or .geojson",
                         ending);
    }
    return formats.contains(ending) ? formats.at(ending) : ExportFormat::bulk;
}

class ExportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_job.files, "OSM files (PBF, XML, o5m, OPL), http(s) URLs, or - for standard input");
        options.text("-o,--output", "FILE", m_job.output, "Write here [standard output]");
        options.flag("--overwrite", m_job.overwrite, "Replace the output file if it exists");
        options.choice<std::optional<ExportFormat>>(
            "--format", m_format,
            {{"bulk", ExportFormat::bulk},
             {"geojson", ExportFormat::geojson},
             {"geojsonl", ExportFormat::geojsonl},
             {"geojsonseq", ExportFormat::geojsonseq}},
            "Bulk actions, a feature collection, or a feature on each line [by the name of --output; else bulk]");
        options.text("--index", "NAME", m_job.index, "Bulk actions go to NAME-node, NAME-way and NAME-relation [osm]");
        options.text("--write-mapping", "DIR", m_job.mapping_folder, "Write the bodies that create those indices here");
        declare_document_options(options, m_job.documents);
    }

    void run() override {
        if (m_job.files.empty()) {
            fail<UsageError>("name a file to export");
        }
        m_job.format = m_format ? *m_format : format_for(m_job.output);
        if (m_job.format != ExportFormat::bulk && m_job.mapping_folder.empty()) {
            refuse_typed({"--index", "--mapping"}, "is for bulk actions and --write-mapping, and changes no GeoJSON");
        }
        ProgressDisplay display;
        const PerType<Tally> tallies = run_export(m_job);
        display.close();
        print_summary(tallies, "written");
    }

private:
    ExportJob m_job;
    std::optional<ExportFormat> m_format;
};

} // namespace

CommandEntry export_command() {
    return {"export", "Write the documents of OSM files, with no server", std::make_unique<ExportCommand>()};
}

} // namespace osmdex
