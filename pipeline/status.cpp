#include "pipeline/status.hpp"

#include "changesets/outputs.hpp"
#include "changesets/sequence_queue.hpp"
#include "indexer/loading/index_stamps.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/updater.hpp"
#include "store/reader_list.hpp"

namespace osmdex {

namespace {

Json queue_status(const std::string& url, Duration timeout) {
    SequenceQueue queue(url, timeout);
    try {
        return queue.status();
    } catch (const Error& error) {
        return {{"error", error.what()}};
    }
}

/// `check` may throw what is wrong with the index.
Json index_status(const ClusterChoices& choices, const std::function<void(Cluster&)>& check) {
    ClusterOptions options = choices.cluster_options();
    options.retry_for = {};
    Cluster cluster(options);
    const IndexNames names = choices.names();
    Json status = {{"name", names.name()}, {"url", cluster.name()}};
    try {
        check(cluster);
        for (const Type type : all_types) {
            status["documents"][std::string(name_of(type))] = count_documents(cluster, names.alias(name_of(type)));
        }
    } catch (const Error& error) {
        status.erase("documents");
        status["error"] = error.what(); // the store's side is still worth printing
    }
    return status;
}

/// Adds the status of the store's own load, which may be behind what the store's cursor says.
void add_load_status(const Store& store, ClusterChoices choices, Json& status) {
    const Snapshot snapshot(store);
    const auto binding = IndexBinding::read(snapshot);
    if (!binding) {
        return choices.refuse_insisted("is for an index, and the store has none");
    }
    choices.default_to(binding);
    status["index"] = index_status(choices, [&](Cluster& cluster) {
        LiveLoad load(cluster, choices.names(), binding->load, binding->history);
        load.require_serving(store.path());
        require_index_not_ahead(Snapshot(store), load, store.path());
        if (const auto lag = find_index_lag(snapshot, load)) {
            status["cursors"][index_cursor] = {{"commit", lag->stamp},
                                               {"behind", snapshot.state().commit - lag->stamp}};
            if (lag->is_restored) {
                fail("{}; `osmdex update` brings it up to date, or says how to rebuild it",
                     lag->describe(binding->name));
            }
        }
    });
}

} // namespace

Json store_status(const Store& store) {
    const auto readers = list_readers(store.path()); // before this becomes one
    const Snapshot snapshot(store);
    const StoreState& state = snapshot.state();
    const auto time_or_null = [](Time time) { return time > 0 ? Json(format_time(time)) : Json(); };
    const auto number_or_null = [](int64_t number) { return number != StoreState::none ? Json(number) : Json(); };
    Json status = {{"path", store.path()},
                   {"bytes", snapshot.size_on_disk()},
                   {"commit", state.commit},
                   {"source", state.feed_url.empty() ? Json() : Json(state.feed_url)},
                   {"sequence", number_or_null(state.sequence)},
                   {"timestamp", time_or_null(state.data_time)},
                   {"lagSeconds", state.data_time > 0 && !is_in_future(state.data_time)
                                      ? Json(std::max<Time>(now() - state.data_time, 0))
                                      : Json()},
                   {"historyFrom", time_or_null(state.covered_from)},
                   {"keepHistorySeconds", number_or_null(state.keep_history)},
                   {"cursors", Json::object()},
                   {"readers", Json::array()},
                   {"failedDocuments", read_failed_documents(snapshot)}};
    if (is_in_future(state.data_time)) {
        status["error"] = describe_future_store(store);
    }
    for (const Type type : all_types) {
        status["objects"][std::string(name_of(type))] = state.objects.at(static_cast<size_t>(type));
        status["versions"][std::string(name_of(type))] = snapshot.version_count(type);
    }
    for (const auto& [name, commit] : read_cursors(snapshot)) {
        status["cursors"][name] = {{"commit", commit}, {"behind", state.commit - commit}};
    }
    for (const ActiveReader& reader : readers) {
        status["readers"].push_back({{"process", reader.process}, {"since", format_time(reader.since)}});
    }
    status["cursors"].erase(stamp_cursor);
    add_waiting_to_status(store, status);
    return status;
}

Json run_status(const StatusJob& job) {
    Json status = Json::object();
    if (!job.store.empty()) {
        const Store store(job.store, Access::read);
        status = store_status(store);
        add_load_status(store, job.cluster, status);
    } else if (job.queue.empty() || job.cluster.names_a_target()) {
        status["index"] = index_status(job.cluster, [](Cluster&) {});
    }
    if (!job.queue.empty()) {
        status["queue"] = queue_status(job.queue, job.cluster.options.timeout);
    }
    return status;
}

} // namespace osmdex
