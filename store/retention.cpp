#include "store/retention.hpp"

namespace osmdex {

Horizon find_horizon(const Transaction& transaction, const StoreState& state) {
    if (state.keep_history == StoreState::none) {
        return {};
    }
    // A changeset that is still open needs the versions from before its first edit.
    Horizon horizon{state.data_time - std::max(state.keep_history, longest_changeset), state.commit};
    for (const auto& [name, cursor] : read_cursors(transaction)) {
        horizon.commit = std::min(horizon.commit, cursor);
    }
    const auto reached = Commit::read(transaction, horizon.commit);
    horizon.time = std::min(horizon.time, (reached ? reached->time : state.base_time) - longest_changeset);
    return horizon;
}

} // namespace osmdex
