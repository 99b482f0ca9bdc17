#include "pipeline/import.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "pipeline/history_index.hpp"

namespace osmdex {
namespace {

/// Index bytes for a document of each type, measured on real extracts and rounded up.
constexpr PerType<uint64_t> bytes_per_document{{100, 800, 8000}};

constexpr uint64_t most_rejections_named = 20;

} // namespace

void log_outline(const IndexNames& names, const Rejection& refusal) {
    log::warning("{} {} is indexed as its outline, as the server refused it: {}", names.part_of(refusal.index),
                 refusal.id, refusal.reason);
}

LoadResult fill_indices(const Dataset& data, Coverage coverage, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk, Progress& progress) {
    const Features features(data, documents.selection, progress);
    load.check_size(features.candidates());
    LoadResult result{{}, documents.mapping.choose_fields(features.key_counts()), features.key_counts()};
    const Json body = documents.mapping.index_body(result.fields);
    for (const Type type : all_types) {
        load.create(name_of(type), body, features.candidates(type) * bytes_per_document[type]);
    }

    uint64_t rejections = 0;
    const auto give_up = [&] {
        fail("the server rejected {} of the documents, so the import is dropped and the aliases are unchanged",
             rejections);
    };
    const auto rejected = [&](const Rejection& rejection) {
        log::error("{} {} was rejected: {}", load.names().part_of(rejection.index), rejection.id, rejection.reason);
        if (++rejections >= most_rejections_named) {
            give_up();
        }
    };
    PerType<Tally> outlines;
    const auto outlined = [&](const Rejection& rejection, std::string_view document) {
        log_outline(load.names(), rejection);
        const Issue before = *std::ranges::find(all_issues, Json::parse(document).value("shapeIssue", ""),
                                                [](Issue issue) { return name_of(issue); });
        Tally& tally = outlines[*parse_type(load.names().part_of(rejection.index))];
        --tally.with(before); // wraps, and comes right when it is added to the whole
        ++tally.with(std::max(before, Issue::outline));
    };
    BulkLoader loader(load.cluster(), bulk, {rejected, outlined});
    progress.begin("indexing", features.candidates());
    // Slow documents first, so that the end is not spent waiting for one request.
    for (const Type type : {Type::relation, Type::way, Type::node}) {
        const std::string target = load.write_alias(name_of(type));
        result.tallies[type] = features.encode(type, bulk_encoder("", result.fields, documents.metadata),
                                               [&](std::string_view actions) { loader.add(target, actions); });
    }
    loader.flush();
    if (rejections > 0) {
        give_up();
    }

    progress.begin("checking the counts");
    std::map<std::string, uint64_t> counts;
    uint64_t total = 0;
    for (const Type type : all_types) {
        total += counts[std::string(name_of(type))] = (result.tallies[type] += outlines[type]).written;
    }
    load.check_size(total);
    load.verify(counts);
    result.states = documents.history ? fill_history(data, coverage, load, bulk, progress) : 0;
    return result;
}

} // namespace osmdex
