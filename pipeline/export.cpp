#include "pipeline/export.hpp"

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "indexer/client/index_names.hpp"
#include "input/sorted_input.hpp"
#include "output/feature.hpp"

namespace osmdex {
namespace {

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

} // namespace

PerType<Tally> run_export(const ExportJob& job) {
    const DocumentOptions documents = job.documents.over({});
    const IndexNames names(job.index);
    for (std::error_code ignored; const std::string& file : job.files) {
        if (std::filesystem::equivalent(file, job.output, ignored)) {
            fail<UsageError>("{} is both input and output", file);
        }
    }
    const auto inputs = InputFile::open_all(job.files);
    OutputFile output(job.output, job.overwrite ? OutputFile::Existing::overwrite : OutputFile::Existing::refuse);

    const SortedInput data(inputs);
    const Features features(data, documents.selection);
    const TagFields fields = documents.mapping.choose_fields(features.key_counts());

    FeatureStream stream(job.format, output);
    progress().begin("writing", features.candidates());
    PerType<Tally> tallies;
    for (const Type type : all_types) {
        const std::string index = names.alias(name_of(type));
        if (!job.mapping_folder.empty()) {
            make_folder(job.mapping_folder);
            write_file(Path(job.mapping_folder) / (index + ".json"),
                       documents.mapping.index_body(fields).dump(2) + "\n");
        }
        const auto encoder = job.format == ExportFormat::bulk ? bulk_encoder(index, fields, documents.metadata)
                                                              : stream.encoder(documents.metadata);
        tallies[type] = features.encode(type, encoder, [&](std::string_view text) { stream.write(text); });
    }
    stream.finish();
    output.commit();
    return tallies;
}

} // namespace osmdex
