#include "base/error.hpp"
#include "base/strings.hpp"
#include "pipeline/export.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/region_argument.hpp"
#include "src/report.hpp"
#include "src/row_arguments.hpp"

namespace osmdex {
namespace {

using ExportFormat = std::variant<RowFormat, ExportJob::Content>;

/// Throws UsageError for a name that promises a format which osmdex does not write.
ExportFormat format_for(const Path& output) {
    static const std::map<std::string, ExportFormat> formats{{".csv", RowFormat::csv},
                                                             {".html", RowFormat::html},
                                                             {".geojson", RowFormat::geojson},
                                                             {".geojsonl", RowFormat::geojsonl},
                                                             {".geojsons", RowFormat::geojsonseq},
                                                             {".geojsonseq", RowFormat::geojsonseq},
                                                             {".pbf", ExportJob::Content::pbf}};
    static const std::set<std::string> foreign{".bz2", ".fgb", ".gpkg", ".gpx", ".gz",       ".kml", ".o5m",
                                               ".opl", ".osc", ".osh",  ".osm", ".topojson", ".wkt", ".parquet",
                                               ".shp", ".tsv", ".xlsx", ".xml", ".xz",       ".zip", ".zst"};
    const std::string ending = lower_case(output.extension().string());
    if (foreign.contains(ending)) {
        fail<UsageError>("export does not write {} files; name the output .ndjson for bulk actions, or .geojson, "
                         ".geojsonl, .csv, .html or .pbf",
                         ending);
    }
    return formats.contains(ending) ? formats.at(ending) : ExportJob::Content::bulk_actions;
}

class ExportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_job.source.files,
                     "OSM files (PBF, XML, JSON, o5m, OPL), http(s) URLs, or - for standard input");
        options.text("--store", "DIR", m_job.source.store, "Read this store, in place of files");
        options.text("--time", "TIME", m_job.time, "The map as it was then, as in 2020-06-01 [the latest state]");
        options.value("--bbox", "W,S,E,N", "Only what reaches into this box; nothing is clipped",
                      [&](const std::string& text) { m_job.areas.push_back({Region::from_box(text)}); });
        options.value("--area", "AREA", "Likewise for GeoJSON, a .poly file, or an object such as relation/1155956",
                      [&](const std::string& text) { m_job.areas.push_back(read_area_argument(text)); });
        options.group("Output");
        options.text("-o,--output", "FILE", m_job.output, "Write here [standard output]");
        options.flag("--overwrite", m_job.overwrite, "Replace the output file if it exists");
        auto formats = row_formats<std::optional<ExportFormat>>();
        formats.insert(formats.begin(), {{"bulk", ExportJob::Content::bulk_actions}, {"pbf", ExportJob::Content::pbf}});
        options.choice("--format", m_format, formats,
                       "Bulk actions, an OSM extract, or rows [by the name of --output; else bulk]");
        declare_columns(options, m_columns);
        options.text("--index", "NAME", m_job.index, "Bulk actions go to NAME-node, NAME-way and NAME-relation [osm]");
        options.text("--write-mapping", "DIR", m_job.mapping_folder, "Write the bodies that create those indices here");
        declare_document_options(options, m_job.documents);
    }

    void run() override {
        if (!m_job.source.is_local()) {
            fail<UsageError>("name a file or a --store to export");
        }
        if (!m_job.source.files.empty()) {
            refuse_typed({"--store"}, "cannot go with files; name one source");
        }
        choose_format();
        ProgressDisplay display;
        const PerType<Tally> tallies = run_export(m_job);
        display.close();
        print_summary(tallies, "written");
    }

private:
    void choose_format() {
        const ExportFormat format = m_format ? *m_format : format_for(m_job.output);
        if (const auto* rows = std::get_if<RowFormat>(&format)) {
            m_job.content = ExportJob::Content::rows;
            m_job.rows.format = *rows;
            m_job.rows.columns = m_columns ? parse_columns(*m_columns) : std::vector<Column>();
            m_job.rows.title = Path(m_job.source.files.empty() ? m_job.source.store : m_job.source.files[0]).filename();
            m_job.rows.title =
                m_job.rows.title.substr(0, m_job.rows.title.find('?')); // a URL's query may hold a secret
        } else {
            m_job.content = std::get<ExportJob::Content>(format);
            refuse_typed({"--columns"}, "is for rows; give a --format such as csv or geojsonl");
        }
        if (m_job.content == ExportJob::Content::pbf) {
            refuse_typed({"--script", "--write-mapping"},
                         "is for documents, and a PBF file has the objects as they are");
            m_job.documents.script_file.clear();
            m_job.mapping_folder.clear();
        }
        if (m_job.content != ExportJob::Content::bulk_actions && m_job.mapping_folder.empty()) {
            refuse_typed({"--index", "--mapping"},
                         "is for bulk actions and --write-mapping, and changes no GeoJSON or other output");
        }
    }

    ExportJob m_job;
    std::optional<ExportFormat> m_format;
    std::optional<std::string> m_columns;
};

} // namespace

CommandEntry export_command() {
    return {"export", "Write documents, rows or an extract from OSM files or a store, with no server",
            std::make_unique<ExportCommand>()};
}

} // namespace osmdex
