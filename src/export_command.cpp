#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "indexer/client/index_names.hpp"
#include "input/sorted_input.hpp"
#include "output/feature.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"

namespace osmdex {
namespace {

enum class ExportFormat { bulk, geojson, geojsonl, geojsonseq };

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

/// Puts around and between the features what their format needs.
class FeatureStream {
public:
    FeatureStream(ExportFormat format, const OutputFile& output) : m_format(format), m_output(output) {
        if (m_format == ExportFormat::geojson) {
            m_output.write(feature_collection_start());
        }
    }

    Features::Encoder encoder(Metadata metadata) const {
        const std::string_view before =
            m_format == ExportFormat::geojson ? ",\n" : (m_format == ExportFormat::geojsonseq ? "\x1e" : "");
        const std::string_view after = m_format == ExportFormat::geojson ? "" : "\n";
        return [=](const Object& object, const Shape& shape, Text& out) {
            write_feature(object, shape, metadata, out << before);
            out << after;
        };
    }

    void write(std::string_view text) {
        // Threads encode side by side, so only here is it known which feature is the first, and needs no comma.
        if (m_format == ExportFormat::geojson && !text.empty() && std::exchange(m_is_first, false)) {
            text.remove_prefix(1);
        }
        m_output.write(text);
    }

    void finish() const {
        if (m_format == ExportFormat::geojson) {
            m_output.write("\n]}\n");
        }
    }

private:
    ExportFormat m_format;
    const OutputFile& m_output;
    bool m_is_first = true;
};

class ExportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_files, "OSM files (PBF, XML, o5m, OPL), http(s) URLs, or - for standard input");
        options.text("-o,--output", "FILE", m_output, "Write here [standard output]");
        options.flag("--overwrite", m_overwrite, "Replace the output file if it exists");
        options.choice<std::optional<ExportFormat>>(
            "--format", m_format,
            {{"bulk", ExportFormat::bulk},
             {"geojson", ExportFormat::geojson},
             {"geojsonl", ExportFormat::geojsonl},
             {"geojsonseq", ExportFormat::geojsonseq}},
            "Bulk actions, a feature collection, or a feature on each line [by the name of --output; else bulk]");
        options.text("--index", "NAME", m_index, "Bulk actions go to NAME-node, NAME-way and NAME-relation [osm]");
        options.text("--write-mapping", "DIR", m_mapping_folder, "Write the bodies that create those indices here");
        m_documents.declare(options);
    }

    void run() override {
        if (m_files.empty()) {
            fail<UsageError>("name a file to export");
        }
        const ExportFormat format = m_format ? *m_format : format_for(m_output);
        if (format != ExportFormat::bulk && m_mapping_folder.empty()) {
            refuse_typed({"--index", "--mapping"}, "is for bulk actions and --write-mapping, and changes no GeoJSON");
        }
        const DocumentOptions documents = m_documents.over({});
        const IndexNames names(m_index);
        for (std::error_code ignored; const std::string& file : m_files) {
            if (std::filesystem::equivalent(file, m_output, ignored)) {
                fail<UsageError>("{} is both input and output", file);
            }
        }
        const auto inputs = InputFile::open_all(m_files);
        OutputFile output(m_output, m_overwrite ? OutputFile::Existing::overwrite : OutputFile::Existing::refuse);
        ProgressDisplay display;
        const SortedInput data(inputs);
        const Features features(data, documents.selection);
        const TagFields fields = documents.mapping.choose_fields(features.key_counts());

        FeatureStream stream(format, output);
        progress().begin("writing", features.candidates());
        PerType<Tally> tallies;
        for (const Type type : all_types) {
            const std::string index = names.alias(name_of(type));
            if (!m_mapping_folder.empty()) {
                make_folder(m_mapping_folder);
                write_file(Path(m_mapping_folder) / (index + ".json"),
                           documents.mapping.index_body(fields).dump(2) + "\n");
            }
            const auto encoder = format == ExportFormat::bulk ? bulk_encoder(index, fields, documents.metadata)
                                                              : stream.encoder(documents.metadata);
            tallies[type] = features.encode(type, encoder, [&](std::string_view text) { stream.write(text); });
        }
        stream.finish();
        output.commit();
        display.close();
        print_summary(tallies, "written");
    }

private:
    std::vector<std::string> m_files;
    std::string m_output = "-";
    bool m_overwrite = false;
    std::optional<ExportFormat> m_format;
    std::string m_index = "osm";
    std::string m_mapping_folder;
    DocumentArguments m_documents;
};

} // namespace

CommandEntry export_command() {
    return {"export", "Write the documents of OSM files, with no server", std::make_unique<ExportCommand>()};
}

} // namespace osmdex
