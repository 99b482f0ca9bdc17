#include "indexer/loading/index_sync.hpp"

#include "base/algorithms.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "indexer/history/history_index.hpp"
#include "indexer/loading/index_stamps.hpp"
#include "indexer/loading/known_keys.hpp"

#include "places/changed_places.hpp"
#include <future>

namespace osmdex {
namespace {

const std::string failed_prefix = "failed/";

LiveLoad bound_load(const Store& store, Cluster& cluster) {
    const IndexBinding binding = IndexBinding::read(Snapshot(store)).value();
    return {cluster, IndexNames(binding.name), binding.load, binding.index_count()};
}

std::vector<ObjectId> failed_objects(const Transaction& transaction) {
    std::vector<ObjectId> objects;
    for (const auto& [name, reason] : read_failed_documents(transaction)) {
        objects.push_back(parse_object_id(name).value());
    }
    sort_unique(objects);
    return objects;
}

} // namespace

void bind_index(Transaction& transaction, const IndexLoad& load, const LoadResult& loaded) {
    IndexBinding binding = IndexBinding::to(load.names().name(), load.id(), load.cluster().options());
    const DocumentOptions documents = read_document_options(transaction);
    binding.history = documents.history;
    binding.places = documents.places;
    binding.write(transaction);
    forget_keys(transaction);
    write_keys(transaction, loaded.fields, loaded.key_counts);
    erase_records(transaction, failed_prefix);
    const uint32_t commit = StoreState::read(transaction).commit;
    write_cursor(transaction, index_cursor, commit);
    write_cursor(transaction, stamp_cursor, commit);
}

std::map<std::string, Json> read_failed_documents(const Transaction& transaction) {
    return read_records(transaction, failed_prefix);
}

IndexSync::IndexSync(const Store& store, ClusterOptions cluster, const Options& options)
    : m_store(store), m_cluster(std::move(cluster)), m_options(options), m_load(bound_load(store, m_cluster)) {
    const Snapshot snapshot(store);
    m_documents = read_document_options(snapshot);
    m_documents.places = IndexBinding::read(snapshot).value().places; // a load that 0.1 made has none
    m_fields = read_fields(snapshot);
    m_unsure_through = snapshot.state().commit;
    m_fields_unsure = read_cursors(snapshot).at(index_cursor) < m_unsure_through;
}

void IndexSync::check_indices() {
    const Snapshot snapshot(m_store);
    m_load.require_serving(m_store.path());
    const std::string& name = m_load.names().name();
    require_index_not_ahead(snapshot, m_load, m_store.path());
    if (m_load.documents_version() == 1) {
        m_documents.mapping.forget_list_keys();
    }
    if (const auto lag = find_index_lag(snapshot, m_load)) {
        m_store.write([&](Transaction& transaction) {
            const auto after = commit_to_resend_after(transaction, lag->stamp);
            if (!after) {
                fail("{}, and the store has pruned the commits since; to rebuild the index, run `osmdex import --store "
                     "{} --replace`",
                     lag->describe(name), m_store.path().string());
            }
            write_cursor(transaction, index_cursor, after);
            write_cursor(transaction, stamp_cursor, after);
            write_record(transaction, resend_record, last_commit_sent(snapshot));
        });
        log::warning("{}; all that has changed since is sent again", lag->describe(name));
        m_unsure_through = snapshot.state().commit;
        m_fields_unsure = true;
    }
    m_load.restore_aliases();
    m_load.remove_replaced();
}

bool IndexSync::send_next() {
    const Snapshot snapshot(m_store);
    const auto cursors = read_cursors(snapshot);
    const uint32_t cursor = cursors.at(index_cursor);
    if (m_options.retry_failed) {
        send(snapshot, {cursor, cursor, failed_objects(snapshot)}, false);
        m_options.retry_failed = false;
        return true;
    }
    const auto span = CommitSpan::following(snapshot, cursor);
    if (span) {
        const bool all_unsure = cursor < m_unsure_through;
        m_unsure_through = std::max(m_unsure_through, span->last);
        send(snapshot, *span, all_unsure);
    }
    const uint32_t reached = span ? span->last : cursor;
    const bool is_current = reached == snapshot.state().commit;
    // Side by side, as each makes a short run wait for the server.
    std::future<void> refreshed;
    if (is_current && m_options.refresh && std::exchange(m_needs_refresh, false)) {
        refreshed = std::async(std::launch::async, in_this_context([&] { m_load.refresh(); }));
    }
    m_load.stamp(reached, is_current ? snapshot.state().data_time : Commit::read_from(snapshot, reached).value().time);
    if (!cursors.contains(stamp_cursor) || cursors.at(stamp_cursor) != reached) {
        m_store.write([&](Transaction& transaction) { write_cursor(transaction, stamp_cursor, reached); });
    }
    if (refreshed.valid()) {
        refreshed.get();
    }
    return !is_current;
}

void IndexSync::catch_up() {
    for (bool more = true; more;) {
        check_indices();
        try {
            more = send_next();
        } catch (const Interrupted&) {
            throw;
        } catch (const Outage&) {
            throw;
        } catch (const Error&) {
            m_load.require_serving(m_store.path()); // the likeliest cause, and it says what to do
            throw;
        }
    }
}

void IndexSync::add_fields(const Snapshot& snapshot, const CommitSpan& span) {
    KeyCounts new_keys;
    struct Job : DocumentRenderer {
        using DocumentRenderer::DocumentRenderer;

        KeyCounts keys;
    };
    const auto tags_of = [&](Job& job, ObjectReader& reader, ObjectId id) -> std::span<const Tag> {
        if (!m_documents.selection.script) {
            const Object* object = version_at(reader.versions(id), {span.last});
            return object != nullptr && m_documents.selection.admits(*object) ? object->tags : std::span<const Tag>();
        }
        try {
            const auto document = job.build(reader, id, {span.last});
            return document ? document->object.tags : std::span<const Tag>();
        } catch (const ScriptError&) {
            return {}; // it is reported when the document is to be sent
        }
    };
    const auto count = [&](Job& job, ObjectReader& reader, ObjectId id) {
        for (const Tag& tag : tags_of(job, reader, id)) {
            if (!is_known_key(snapshot, m_fields, tag.key)) {
                ++job.keys[std::string(tag.key)];
            }
        }
    };
    const auto gather = [&](Job& job) {
        for (const auto& [key, uses] : std::exchange(job.keys, {})) {
            new_keys[key] += uses;
        }
    };
    scan_objects<Job>(snapshot, span.touched, count, gather, m_documents, m_fields);
    // The store first: a field that only the server knew of would be spent twice from the budget.
    TagFields added;
    if (!new_keys.empty()) {
        added = m_documents.mapping.choose_more_fields(m_fields, new_keys);
        m_fields.insert(added.begin(), added.end());
        m_store.write([&](Transaction& transaction) { write_keys(transaction, m_fields, new_keys); });
    }
    if (m_fields_unsure || !added.empty()) {
        m_load.add_fields(m_documents.mapping.fields_body(std::exchange(m_fields_unsure, true) ? m_fields : added));
        m_fields_unsure = false;
    }
}

void IndexSync::send(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure) {
    struct Job : DocumentRenderer {
        using DocumentRenderer::DocumentRenderer;

        Text before;
        Text after;
        Text actions;
        std::map<ObjectId, std::string> script_errors;

        /// Returns the script's error, if there is one.
        std::optional<std::string> try_render(ObjectReader& reader, ObjectId object, Moment moment, Text& out) {
            try {
                render(reader, object, moment, out);
                return std::nullopt;
            } catch (const ScriptError& error) {
                return error.what();
            }
        }
    };

    add_fields(snapshot, span);
    const std::vector<ObjectId> affected = affected_by(snapshot, span, all_unsure);
    const std::vector<ObjectId> failed = failed_objects(snapshot);
    const auto work = [&](Job& job, ObjectReader& reader, ObjectId object) {
        if (const auto error = job.try_render(reader, object, {span.last}, job.after)) {
            job.script_errors[object] = *error;
            return;
        }
        if (!all_unsure && !std::ranges::binary_search(failed, object)) {
            if (!job.try_render(reader, object, {span.after}, job.before) && job.before.view() == job.after.view()) {
                return;
            }
        }
        m_load.write_action(name_of(object.type), std::to_string(object.id), span.last, job.after.view(), job.actions);
        ++(job.after.size() == 0 ? m_counts.deleted : m_counts.indexed);
    };

    std::map<std::string, std::string> rejections;
    std::mutex rejections_in_use;
    const auto reject = [&](const std::string& object, const std::string& reason) {
        log::warning("{} was rejected, and is kept for --retry-failed: {}", object, reason);
        const std::scoped_lock lock(rejections_in_use);
        rejections[object] = reason;
    };
    const auto rejected = [&](const Rejection& rejection) {
        if (m_load.names().suffix_of(rejection.index) == places_suffix) { // no OSM data can be the cause
            fail("the server rejected the place {}: {}", rejection.id, rejection.reason);
        }
        reject(fmt::format("{}/{}", m_load.names().suffix_of(rejection.index), rejection.id), rejection.reason);
    };
    const auto mend = [&](const Rejection& refusal) {
        return mend_shape(refusal, m_load.names(), snapshot, {span.last}, {m_documents, m_fields});
    };
    BulkLoader loader(m_cluster, m_options.bulk, {rejected, mend});
    const auto write = [&](Job& job) {
        loader.add("", job.actions.view());
        job.actions.clear();
        for (const auto& [object, error] : std::exchange(job.script_errors, {})) {
            reject(to_string(object), error);
        }
    };
    scan_objects<Job>(snapshot, affected, work, write, m_documents, m_fields);
    if (m_documents.places) {
        encode_changed_places(snapshot, span, all_unsure, affected, m_documents.selection,
                              [&](std::string_view id, std::string_view document) {
                                  Text action;
                                  m_load.write_action(places_suffix, id, span.last, document, action);
                                  loader.add("", action.view());
                                  ++m_counts.places;
                              });
    }
    loader.flush();
    m_needs_refresh = m_counts.indexed + m_counts.deleted + m_counts.places > 0 || m_documents.history;
    if (m_documents.history) {
        update_history(snapshot, span, all_unsure, m_cluster, m_load, m_options.bulk);
    }

    m_counts.rejected += rejections.size();
    m_store.write([&](Transaction& transaction) {
        for (const ObjectId object : failed) {
            if (std::ranges::binary_search(affected, object)) {
                write_record(transaction, failed_prefix + to_string(object), nullptr);
            }
        }
        for (const auto& [object, reason] : rejections) {
            write_record(transaction, failed_prefix + object, reason);
        }
        write_cursor(transaction, index_cursor, span.last);
    });
}

void IndexSync::finish() {

    log::info("index: sent {} documents and {} deletions{}", m_counts.indexed.load(), m_counts.deleted.load(),
              m_documents.places ? fmt::format(", and changed {} places", m_counts.places.load()) : "");
    if (m_counts.rejected > 0) {
        fail("{} rejected {} of the documents; `osmdex status` lists them, and --retry-failed sends them again",
             m_documents.selection.script ? "the script or the server" : "the server", m_counts.rejected.load());
    }
}

} // namespace osmdex
