#include "base/error.hpp"
#include "indexer/index_names.hpp"
#include "io/output_file.hpp"
#include "io/sorted_input.hpp"
#include "output/feature.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"

namespace osmdex {
namespace {

class ExportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_files, "OSM files (PBF, XML, o5m, OPL), http(s) URLs, or - for standard input");
        options.text("-o,--output", "FILE", m_output, "Write here [standard output]");
        options.flag("--overwrite", m_overwrite, "Replace the output file if it exists");
        options.choice("--format", m_format, {{"bulk", Format::bulk}, {"geojsonseq", Format::geojsonseq}},
                       "Bulk actions or a GeoJSON text sequence [bulk]");
        options.text("--index", "NAME", m_index, "Bulk actions go to NAME-node, NAME-way and NAME-relation [osm]");
        options.text("--write-mapping", "DIR", m_mapping_folder, "Write the bodies that create those indices here");
        m_documents.declare(options);
    }

    void run() override {
        if (m_files.empty()) {
            fail<UsageError>("name a file to export");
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
        ProgressDisplay progress;
        const SortedInput data(inputs, progress);
        const Features features(data, documents.selection, progress);
        const TagFields fields = documents.mapping.choose_fields(features.key_counts());

        const auto geojson_encoder = [&](const Object& object, const Shape& shape, Text& out) {
            write_feature(object, shape, documents.metadata, out << '\x1e');
            out << '\n';
        };
        progress.begin("writing", features.candidates());
        PerType<Tally> tallies;
        for (const Type type : all_types) {
            const std::string index = names.alias(name_of(type));
            if (!m_mapping_folder.empty()) {
                make_folder(m_mapping_folder);
                write_file(Path(m_mapping_folder) / (index + ".json"),
                           documents.mapping.index_body(fields).dump(2) + "\n");
            }
            const auto encoder =
                m_format == Format::bulk ? bulk_encoder(index, fields, documents.metadata) : geojson_encoder;
            tallies[type] = features.encode(type, encoder, [&](std::string_view text) { output.write(text); });
        }
        output.commit();
        progress.close();
        print_summary(tallies, "written");
    }

private:
    enum class Format { bulk, geojsonseq };

    std::vector<std::string> m_files;
    std::string m_output = "-";
    bool m_overwrite = false;
    Format m_format = Format::bulk;
    std::string m_index = "osm";
    std::string m_mapping_folder;
    DocumentArguments m_documents;
};

} // namespace

CommandEntry export_command() {
    return {"export", "Write the documents of OSM files, with no server", std::make_unique<ExportCommand>()};
}

} // namespace osmdex
