#include "indexer/loading/index_stamps.hpp"

namespace osmdex {

std::string IndexLag::describe(const std::string& index) const {
    return is_restored
               ? fmt::format("the index \"{}\" has gone back to commit {}, as if restored from a backup", index, stamp)
               : fmt::format("the index \"{}\" is only sure to hold commit {}", index, stamp);
}

uint32_t last_commit_sent(const Transaction& transaction) {
    const Json resent_through = read_record(transaction, resend_record);
    return std::max(read_cursors(transaction).at(index_cursor),
                    resent_through.is_null() ? 0 : resent_through.get<uint32_t>());
}

void require_index_not_ahead(const Snapshot& after, const LiveLoad& load, const Path& store) {
    if (const uint32_t newest = std::ranges::max(load.stamps()).value_or(0); newest > last_commit_sent(after)) {
        fail("the index \"{0}\" is at commit {1}, but the store in {2} brought it only to {3}, so the store is a copy "
             "or a backup; to rebuild the index from it, run `osmdex import --store {2} --replace`",
             load.names().name(), newest, store.string(), last_commit_sent(after));
    }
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
