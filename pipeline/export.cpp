#include "pipeline/export.hpp"

#include "base/log.hpp"
#include "base/output_file.hpp"
#include "pipeline/extract.hpp"
#include "query/nearby.hpp"

namespace osmdex {
namespace {

Time one_time_in(const std::string& text, Coverage coverage) {
    Scope scope;
    scope.times = parse_times(text, coverage);
    if (scope.times.size() != 1) {
        fail<UsageError>("--time: export takes one time, as in 2020-06-01; `osmdex stats rows` takes several");
    }
    scope.check(coverage);
    if (scope.times[0] > coverage.until) {
        log::warning("the data ends at {}; it knows nothing of later edits", format_time(coverage.until));
    }
    return scope.times[0];
}

class Exporter {
public:
    Exporter(const ExportJob& job, const OutputFile& output) : m_job(job), m_output(output), m_data(job.source) {
        // A store's options say what its index has. They have no bearing on an extract of its objects.
        m_documents =
            job.documents.over(job.content == ExportJob::Content::pbf ? DocumentOptions() : m_data.document_options());
        if (!job.time.empty()) {
            m_time = one_time_in(job.time, m_data.coverage());
            m_past.emplace(m_data.objects(),
                           Moment{.time = static_cast<uint32_t>(std::clamp<Time>(m_time, 0, UINT32_MAX - 1))});
        }
        for (const RegionChoice& choice : job.areas) {
            m_areas.push_back(choice.area(shapes_in(m_data.objects())));
        }
    }

    PerType<Tally> run() {
        if (m_job.content == ExportJob::Content::pbf) {
            return write_pbf();
        }
        const bool needs_fields = m_job.content == ExportJob::Content::bulk_actions || !m_job.mapping_folder.empty();
        AllDocuments all(objects(), m_documents.selection, needs_fields ? std::nullopt : candidates());
        if (needs_fields) {
            all.count_scripted();
            m_fields = m_documents.mapping.choose_fields(all.key_counts());
            write_mappings();
        }
        progress().begin("writing", m_areas.empty() ? all.candidates() : 0);
        return m_job.content == ExportJob::Content::rows ? write_rows(all) : write_bulk_actions(all);
    }

private:
    const Dataset& objects() const { return m_past ? *m_past : m_data.objects(); }

    std::optional<std::vector<ObjectId>> candidates() const {
        Confines confines;
        std::ranges::transform(m_areas, std::back_inserter(confines), &Region::boxes);
        return m_data.store() != nullptr ? objects_within(*m_data.store(), confines, m_documents.selection)
                                         : std::nullopt;
    }

    AllDocuments::Encoder only_in_areas(AllDocuments::Encoder encoder) const {
        if (m_areas.empty()) {
            return encoder;
        }
        return [areas = m_areas, encoder = std::move(encoder)](const Document& document, Text& out) {
            if (std::ranges::all_of(areas, [&](const Region& area) { return area.intersects(document.geometry()); })) {
                encoder(document, out);
            }
        };
    }

    std::string alias_of(Type type) const { return IndexNames(m_job.index).alias(name_of(type)); }

    void write_mappings() const {
        if (m_job.mapping_folder.empty()) {
            return;
        }
        make_folder(m_job.mapping_folder);
        for (const Type type : all_types) {
            write_file(Path(m_job.mapping_folder) / (alias_of(type) + ".json"),
                       m_documents.mapping.index_body(m_fields).dump(2) + "\n");
        }
    }

    PerType<Tally> write_bulk_actions(const AllDocuments& all) const {
        PerType<Tally> tallies;
        for (const Type type : all_types) {
            tallies[type] = all.encode(type, only_in_areas(bulk_encoder(alias_of(type), m_documents, m_fields)),
                                       [&](std::string_view text) { m_output.write(text); });
        }
        return tallies;
    }

    PerType<Tally> write_rows(const AllDocuments& all) const {
        for (const Column& column : m_job.rows.columns) {
            if (field_named_by(column.heading) && !m_documents.selection.has_field(column.heading)) {
                fail<UsageError>("--columns: no --script declares {}", column.heading);
            }
        }
        RowOptions options = m_job.rows;
        options.metadata = m_documents.metadata;
        std::ranges::transform(m_areas, std::back_inserter(options.marks), &Region::shape);
        RowWriter rows(std::move(options), [&](std::string_view text) { m_output.write(text); });
        const auto encode = [&](const Document& document, Text& out) {
            rows.encode({.object = document.object,
                         .shape = document.geometry(),
                         .measured = document.built,
                         .fields = document.fields},
                        out);
        };
        PerType<Tally> tallies;
        for (const Type type : all_types) {
            tallies[type] = all.encode(type, only_in_areas(encode), [&](std::string_view text) { rows.write(text); });
        }
        rows.finish();
        return tallies;
    }

    PerType<Tally> write_pbf() const {
        const Selection& selection = m_documents.selection;
        std::optional<std::vector<ObjectId>> wanted;
        if (!m_areas.empty() || selection.skip_untagged || !selection.filter.is_empty()) {
            const AllDocuments all(objects(), selection, candidates());
            wanted.emplace();
            for (const Type type : all_types) {
                const auto list = [](const Document& document, Text& out) {
                    VarintWriter(out).number(static_cast<uint64_t>(document.object.id));
                };
                all.encode(type, only_in_areas(list), [&](std::string_view ids) {
                    for (VarintReader in(ids); !in.at_end();) {
                        wanted->push_back({type, static_cast<Id>(in.number())});
                    }
                });
            }
        }
        // A feed goes on from the time in the header, so it must not be later than any of the data.
        const Coverage coverage = m_data.coverage();
        const Time current_to = coverage.oldest_source > 0 ? coverage.oldest_source : coverage.until;
        return write_extract(objects(), std::move(wanted), m_past ? std::min(m_time, current_to) : current_to,
                             m_output.file());
    }

    const ExportJob& m_job;
    const OutputFile& m_output;
    LocalData m_data;
    DocumentOptions m_documents;
    TagFields m_fields;
    Time m_time = 0;
    std::optional<DatasetAt> m_past;
    std::vector<Region> m_areas;
};

/// Throws what can be known before the reading, which can take long.
void check_export(const ExportJob& job) {
    job.documents.over({});
    IndexNames{job.index}; // NOLINT(bugprone-unused-raii): it checks the name
    if (!job.time.empty()) {
        check_times(job.time);
    }
    if (job.rows.has_column("@distance")) {
        fail<UsageError>("--columns: @distance is for `osmdex query --near`");
    }
    for (std::error_code ignored; const std::string& file : job.source.files) {
        if (std::filesystem::equivalent(file, job.output, ignored)) {
            fail<UsageError>("{} is both input and output", file);
        }
    }
}

} // namespace

PerType<Tally> run_export(const ExportJob& job) {
    check_export(job);
    OutputFile output(job.output, job.overwrite ? OutputFile::Existing::overwrite : OutputFile::Existing::refuse);
    const PerType<Tally> tallies = Exporter(job, output).run();
    output.commit();
    return tallies;
}

} // namespace osmdex
