#include "indexer/loading/fill_indices.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "indexer/client/search.hpp"
#include "indexer/history/history_documents.hpp"
#include "indexer/history/history_index.hpp"
#include "indexer/loading/index_settings.hpp"

namespace osmdex {
namespace {

/// Index bytes, measured on real files and rounded up.
constexpr PerType<uint64_t> bytes_per_document{{100, 800, 8000}};
constexpr uint64_t history_bytes_per_version = 500;
constexpr uint64_t most_rejections_named = 20;

/// Sends a load's bulk actions. They are the same bytes on every run, so a resumed load skips those delivered.
class LoadSender {
public:
    LoadSender(IndexLoad& load, const BulkOptions& bulk, uint64_t delivered)
        : m_load(load), m_skipped(delivered), m_to_skip(delivered), m_has_outlines(delivered > 0),
          m_loader(load.cluster(), bulk,
                   {[this](const Rejection& rejection) { reject(rejection); },
                    [this](const Rejection& rejection) {
                        log_outline(m_load.names(), rejection);
                        m_has_outlines = true;
                    }}) {}

    std::function<void(std::string_view)> sink(std::string_view part) {
        return [this, target = m_load.write_alias(part)](std::string_view actions) {
            const size_t skipped = std::min<uint64_t>(m_to_skip, actions.size());
            m_to_skip -= skipped;
            m_loader.add(target, actions.substr(skipped));
            m_load.note_delivered(m_skipped + m_loader.settled_bytes());
        };
    }

    void flush() {
        m_loader.flush();
        m_load.note_delivered(m_skipped + m_loader.settled_bytes());
        if (m_rejections > 0) {
            give_up();
        }
    }

    /// Whether the server may hold outlines in place of polygons that were sent.
    bool may_have_outlines() const { return m_has_outlines; }

private:
    void reject(const Rejection& rejection) {
        log::error("{} {} was rejected: {}", m_load.names().part_of(rejection.index), rejection.id, rejection.reason);
        if (++m_rejections >= most_rejections_named) {
            give_up();
        }
    }

    [[noreturn]] void give_up() const {
        fail("the server rejected {} of the documents, so the import is dropped and the aliases are unchanged",
             m_rejections);
    }

    IndexLoad& m_load;
    uint64_t m_skipped;
    uint64_t m_to_skip;
    uint64_t m_rejections = 0;
    bool m_has_outlines;
    BulkLoader m_loader;
};

void recount_issues(const IndexLoad& load, Type type, Tally& tally) {
    const SearchReply reply(load.cluster(), load.names().index(name_of(type), load.id()),
                            Json{{"size", 0}, {"aggs", {{"issues", {{"terms", {{"field", "shapeIssue"}}}}}}}});
    tally.by_issue = {};
    for (const JsonView& bucket : reply.root()["aggregations"]["issues"]["buckets"].GetArray()) {
        for (const Issue issue : all_issues) {
            tally.with(issue) += text_of(bucket["key"]) == name_of(issue) ? bucket["doc_count"].GetUint64() : 0;
        }
    }
}

LoadResult fill_or_fail(const LoadSource& source, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk) {
    const Json fingerprint = {OSMDEX_VERSION, source.identity, source.coverage.from, as_record(documents)};
    const Features features(source.data, documents.selection);
    load.check_size(load.names().name(), features.candidates());
    const uint64_t delivered = load.begin(sha256_hex(fingerprint.dump()));
    if (delivered > 0) {
        log::info("resuming after {} of documents", format_size(delivered));
    }
    LoadResult result{{}, documents.mapping.choose_fields(features.key_counts()), features.key_counts()};
    const Json body = documents.mapping.index_body(result.fields);
    for (const Type type : all_types) {
        load.create(name_of(type), body, features.candidates(type) * bytes_per_document[type]);
    }
    if (documents.history) {
        load.create(history_part, history_index_body(source.coverage),
                    source.data.total_versions() * history_bytes_per_version);
    }

    LoadSender sender(load, bulk, delivered);
    progress().begin("indexing", features.candidates());
    std::map<std::string, uint64_t> counts;
    uint64_t total = 0;
    // Slow documents first, so that the end is not spent waiting for one request.
    for (const Type type : {Type::relation, Type::way, Type::node}) {
        result.tallies[type] =
            features.encode(type, bulk_encoder("", result.fields, documents.metadata), sender.sink(name_of(type)));
        total += counts[std::string(name_of(type))] = result.tallies[type].written;
    }
    load.check_size(load.names().name(), total);
    if (documents.history) {
        counts[history_part] = result.states = encode_history(source.data, source.coverage, sender.sink(history_part));
        load.check_size(load.names().alias(history_part), result.states);
    }
    sender.flush();

    progress().begin("checking the counts");
    load.verify(counts);
    for (const Type type : {Type::way, Type::relation}) {
        if (sender.may_have_outlines()) {
            recount_issues(load, type, result.tallies[type]);
        }
    }
    return result;
}

} // namespace

void log_outline(const IndexNames& names, const Rejection& refusal) {
    log::warning("{} {} is indexed as its outline, as the server refused it: {}", names.part_of(refusal.index),
                 refusal.id, refusal.reason);
}

LoadResult fill_indices(const LoadSource& source, const DocumentOptions& documents, IndexLoad& load,
                        const BulkOptions& bulk) {
    try {
        return fill_or_fail(source, documents, load, bulk);
    } catch (const Interrupted&) {
        load.keep_for_resume();
        throw;
    } catch (const Outage&) {
        load.keep_for_resume();
        throw;
    }
}

} // namespace osmdex
