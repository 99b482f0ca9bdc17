#include "store/retention.hpp"

namespace osmdex {

Horizon find_horizon(const Transaction& transaction, const StoreState& state) {
    if (state.keep_history == StoreState::none) {
        return {};
    }
    // A changeset that is still open needs the versions from before its first edit, also in a feed that is behind.
    Horizon horizon{state.data_time - std::max(state.keep_history, longest_changeset), state.commit};
    for (const Source& source : state.sources) {
        if (!source.feed_url.empty() && source.time > 0) {
            horizon.time = std::min(horizon.time, source.time - longest_changeset);
        }
    }
    for (const auto& [name, cursor] : read_cursors(transaction)) {
        horizon.commit = std::min(horizon.commit, cursor);
    }
    const auto reached = Commit::read(transaction, horizon.commit);
    horizon.time = std::min(horizon.time, (reached ? reached->time : state.base_time) - longest_changeset);
    return horizon;
}

uint64_t read_stale_links(const Transaction& transaction) {
    const Json count = read_record(transaction, "stale_links");
    return count.is_null() ? 0 : count.get<uint64_t>();
}

void write_stale_links(Transaction& transaction, uint64_t count) {
    write_record(transaction, "stale_links", count);
}

bool is_shorter_retention(Time wanted, Time stored) {
    return wanted != StoreState::none && (stored == StoreState::none || wanted < stored);
}

} // namespace osmdex
