#include "pipeline/export.hpp"

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "indexer/client/index_names.hpp"
#include "input/sorted_input.hpp"
#include "output/feature.hpp"

namespace osmdex {
namespace {

/// Writes a feature with what its format needs before and after it.
AllDocuments::Encoder feature_encoder(ExportFormat format, Metadata metadata) {
    const std::string_view before = format == ExportFormat::geojson
                                        ? FeatureCollectionWriter::separator
                                        : (format == ExportFormat::geojsonseq ? "\x1e" : "");
    const std::string_view after = format == ExportFormat::geojson ? "" : "\n";
    return [=](const Document& document, Text& out) {
        write_feature(document.object, document.geometry(), metadata, out << before);
        out << after;
    };
}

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
    const AllDocuments all(data, documents.selection);
    const TagFields fields = documents.mapping.choose_fields(all.key_counts());

    const bool is_collection = job.format == ExportFormat::geojson;
    FeatureCollectionWriter collection([&](std::string_view text) { output.write(text); });
    progress().begin("writing", all.candidates());
    PerType<Tally> tallies;
    for (const Type type : all_types) {
        const std::string index = names.alias(name_of(type));
        if (!job.mapping_folder.empty()) {
            make_folder(job.mapping_folder);
            write_file(Path(job.mapping_folder) / (index + ".json"),
                       documents.mapping.index_body(fields).dump(2) + "\n");
        }
        const auto encoder = job.format == ExportFormat::bulk ? bulk_encoder(index, fields, documents.metadata)
                                                              : feature_encoder(job.format, documents.metadata);
        tallies[type] = all.encode(
            type, encoder, [&](std::string_view text) { is_collection ? collection.write(text) : output.write(text); });
    }
    if (is_collection) {
        collection.finish();
    }
    output.commit();
    return tallies;
}

} // namespace osmdex
