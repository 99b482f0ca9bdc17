#include "pipeline/status.hpp"

#include "indexer/loading/index_stamps.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/updater.hpp"

namespace osmdex {

Json store_status(const Store& store) {
    const Snapshot snapshot(store);
    const StoreState& state = snapshot.state();
    const auto time_or_null = [](Time time) { return time > 0 ? Json(format_time(time)) : Json(); };
    const auto number_or_null = [](int64_t number) { return number != StoreState::none ? Json(number) : Json(); };
    Json status = {{"path", store.path()},
                   {"bytes", store.database().file_size()},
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
    status["cursors"].erase(stamp_cursor);
    return status;
}

} // namespace osmdex
