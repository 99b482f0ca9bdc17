#include "indexer/loading/fill_indices.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "indexer/client/search.hpp"
#include "indexer/history/history_documents.hpp"
#include "indexer/history/history_index.hpp"
#include "indexer/loading/index_settings.hpp"
#include "places/all_places.hpp"
#include "places/place_document.hpp"

namespace osmdex {
namespace {

/// Index bytes, measured on real files and rounded up.
constexpr PerType<uint64_t> bytes_per_document{{100, 800, 8000}};
constexpr uint64_t history_bytes_per_version = 500;
constexpr uint64_t place_bytes_per_way = 150;
constexpr uint64_t most_rejections_named = 20;

/// Sends a load's bulk actions. They are the same bytes on every run, so a resumed load skips those delivered.
class LoadSender {
public:
    LoadSender(IndexLoad& load, const BulkOptions& bulk, uint64_t delivered,
               std::function<std::string(const Rejection&)> mend)
        : m_load(load), m_skipped(delivered), m_to_skip(delivered), m_has_mended(delivered > 0),
          m_loader(load.cluster(), bulk,
                   {[this](const Rejection& rejection) { reject(rejection); },
                    [this, mend = std::move(mend)](const Rejection& refusal) {
                        m_has_mended = true;
                        return mend(refusal);
                    }}) {}

    std::function<void(std::string_view)> sink(std::string_view suffix) {
        return [this, target = m_load.write_alias(suffix)](std::string_view actions) {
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

    /// Whether the server may hold polygons in another form than the one that was first sent.
    bool may_have_mended() const { return m_has_mended; }

private:
    void reject(const Rejection& rejection) {
        log::error("{} {} was rejected: {}", m_load.names().suffix_of(rejection.index), rejection.id, rejection.reason);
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
    bool m_has_mended;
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
    AllDocuments all(source.data, documents.selection);
    all.count_scripted();
    load.check_size(load.names().name(), all.candidates());
    load.note_data_time(source.time);
    const uint64_t delivered = load.begin(sha256_hex(fingerprint.dump()));
    if (delivered > 0) {
        log::info("resuming after {} of documents", format_size(delivered));
    }
    LoadResult result{{}, documents.mapping.choose_fields(all.key_counts()), all.key_counts()};
    const Json body = documents.mapping.index_body(result.fields);
    for (const Type type : all_types) {
        load.create(name_of(type), body, all.candidates(type) * bytes_per_document[type]);
    }
    if (documents.places) {
        load.create(places_suffix, places_index_body(), all.candidates(Type::way) * place_bytes_per_way);
    }
    if (documents.history) {
        load.create(history_suffix, history_index_body(source.coverage),
                    source.data.total_versions() * history_bytes_per_version);
    }

    LoadSender sender(load, bulk, delivered, [&](const Rejection& refusal) {
        return mend_shape(refusal, load.names(), source.data, {}, {documents, result.fields});
    });
    std::map<std::string, uint64_t> counts;
    if (documents.places) {
        counts[places_suffix] = result.places =
            encode_places({source.data, documents.selection, {}, all.members()}, sender.sink(places_suffix));
    }
    progress().begin("indexing", all.candidates());
    uint64_t total = 0;
    // Slow documents first, so that the end is not spent waiting for one request.
    for (const Type type : {Type::relation, Type::way, Type::node}) {
        result.tallies[type] = all.encode(type, bulk_encoder("", documents, result.fields), sender.sink(name_of(type)));
        total += counts[std::string(name_of(type))] = result.tallies[type].written;
    }
    load.check_size(load.names().name(), total);

    if (documents.history) {
        counts[history_suffix] = result.states =
            encode_history(source.data, source.coverage, sender.sink(history_suffix));
        load.check_size(load.names().alias(history_suffix), result.states);
    }
    sender.flush();

    progress().begin("checking the counts");
    load.verify(counts);
    for (const Type type : {Type::way, Type::relation}) {
        if (sender.may_have_mended()) {
            recount_issues(load, type, result.tallies[type]);
        }
    }
    return result;
}

} // namespace

std::string mend_shape(const Rejection& refusal, const IndexNames& names, const Dataset& data, Moment moment,
                       DocumentRenderer renderer) {
    const std::string_view type = names.suffix_of(refusal.index);
    const auto object = parse_object_id(fmt::format("{}/{}", type, refusal.id));
    using Fallback = DocumentBuilder::Fallback;
    const auto form = static_cast<Fallback>(refusal.earlier_refusals);
    std::string mended =
        object && form <= Fallback::outline ? renderer.render_fallback(data, *object, moment, form) : "";
    if (mended.contains(R"("shapeIssue":"outline")") || (!mended.empty() && form == Fallback::outline)) {
        log::warning("{} {} is indexed as its outline, as the server refused it: {}", type, refusal.id, refusal.reason);
    } else if (!mended.empty()) {
        log::info("{} {} is sent again in another form, as the server refused it: {}", type, refusal.id,
                  refusal.reason);
    }
    return mended;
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
