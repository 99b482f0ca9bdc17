#include "pipeline/status.hpp"

#include "changesets/outputs.hpp"
#include "changesets/sequence_queue.hpp"
#include "indexer/loading/index_stamps.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/updater.hpp"
#include "store/reader_list.hpp"
#include <ranges>

namespace osmdex {

namespace {

Json time_or_null(Time time) {
    return time > 0 ? Json(format_time(time)) : Json();
}

Json number_or_null(int64_t number) {
    return number >= 0 ? Json(number) : Json();
}

Json lag_or_null(Time time) {
    return time > 0 && !is_in_future(time) ? Json(std::max<Time>(now() - time, 0)) : Json();
}

Json source_status(const Source& source) {
    const auto& [min, max] = source.box;
    return {{"name", source.name},
            {"region", source.box.empty() ? Json() : Json{min.lon(), min.lat(), max.lon(), max.lat()}},
            {"feed", source.feed_url.empty() ? Json() : Json(source.feed_url)},
            {"sequence", number_or_null(source.sequence)},
            {"timestamp", time_or_null(source.time)},
            {"lagSeconds", lag_or_null(source.time)}};
}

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
        LiveLoad load(cluster, choices.names(), binding->load, binding->index_count());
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
    const Sources& sources = state.sources;
    // With several feeds, a feed and a sequence are only told for each source.
    const std::vector<std::string> feeds = sources.feeds();
    int64_t sequence = sources.size() == 1 ? sources[0].sequence : no_sequence;
    if (feeds.size() == 1) {
        sequence = std::ranges::min(sources.following(feeds[0]) | std::views::transform([&](uint32_t source) {
                                        return sources.numbered(source).sequence;
                                    }));
    }
    Json status = {{"path", store.path()},
                   {"bytes", snapshot.size_on_disk()},
                   {"commit", state.commit},
                   {"source", feeds.size() == 1 ? Json(feeds[0]) : Json()},
                   {"sequence", number_or_null(sequence)},
                   {"timestamp", time_or_null(sources.oldest_time())},
                   {"lagSeconds", lag_or_null(sources.oldest_time())},
                   {"sources", std::vector(std::from_range, sources | std::views::transform(source_status))},
                   {"historyFrom", time_or_null(state.whole_from())},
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

std::string region_text(const Json& source) {
    const Json& region = source.at("region");
    return region.is_null() ? "" : fmt::format("{}", fmt::join(region.get<std::vector<double>>(), ","));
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
