#include "indexer/loading/index_stamps.hpp"

namespace osmdex {

std::string IndexLag::describe(const std::string& index) const {
    return is_restored
               ? fmt::format("the index \"{}\" has gone back to commit {}, as if restored from a backup", index, stamp)
               : fmt::format("the index \"{}\" is only sure to hold commit {}", index, stamp);
}

std::optional<IndexLag> find_index_lag(const Snapshot& before, const LiveLoad& load) {
    const auto cursors = read_cursors(before);
    const uint32_t cursor = cursors.at(index_cursor);
    const auto stamps = load.stamps();
    const auto newest = std::ranges::max(stamps);
    // Release 0.1 recorded no stamp. It stamped only one index of a load, and none until the load's first update.
    const bool is_recorded = cursors.contains(stamp_cursor);
    const bool one_stands_for_all =
        std::ranges::count_if(stamps, [](auto stamp) { return stamp.has_value(); }) == 1 && newest < cursor;
    const uint32_t stamp =
        !is_recorded || one_stands_for_all ? newest.value_or(cursor) : std::ranges::min(stamps).value_or(0);
    if (stamp >= cursor) {
        return std::nullopt;
    }
    return IndexLag{stamp, !is_recorded || stamp < cursors.at(stamp_cursor)};
}

std::optional<uint32_t> commit_to_resend_after(const Transaction& transaction, uint32_t stamp) {
    const auto next = Commit::read(transaction, stamp + 1);
    if (!next) {
        return std::nullopt;
    }
    // A snapshot saves the stamp when it ends, and the documents as they were when it began. It may take hours.
    const Time stamped = Commit::read(transaction, stamp).value_or(*next).time;
    uint32_t after = stamp;
    for (auto commit = Commit::read(transaction, after); commit && commit->time >= stamped - seconds_per_day;) {
        commit = Commit::read(transaction, --after);
    }
    return after;
}

} // namespace osmdex
