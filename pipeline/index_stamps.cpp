#include "pipeline/index_stamps.hpp"

namespace osmdex {
namespace {

constexpr auto stamp_record = "index_stamp";

std::optional<Commit> kept_commit(const Transaction& transaction, uint32_t number) {
    auto commit = Commit::read_from(transaction, number);
    return commit && commit->number == number ? commit : std::nullopt;
}

} // namespace

void record_stamp(Transaction& transaction, uint32_t commit) {
    write_record(transaction, stamp_record, commit);
}

std::optional<uint32_t> recorded_stamp(const Transaction& transaction) {
    const Json recorded = read_record(transaction, stamp_record);
    return recorded.is_null() ? std::nullopt : std::optional(recorded.get<uint32_t>());
}

std::string describe_restore(const std::string& index, uint32_t commit) {
    return fmt::format("the index \"{}\" has gone back to commit {}, as if restored from a backup", index, commit);
}

std::optional<uint32_t> restored_commit(const Snapshot& before, const LiveLoad& load) {
    const auto stamps = load.stamps();
    if (const auto recorded = recorded_stamp(before)) {
        const uint32_t oldest = std::ranges::min(stamps).value_or(0);
        return oldest < *recorded ? std::optional(oldest) : std::nullopt;
    }
    // Release 0.1 recorded nothing, and stamped one index of a load from its first update on.
    const auto stamp = std::ranges::max(stamps);
    return stamp && *stamp < read_cursors(before).at("index") ? stamp : std::nullopt;
}

std::optional<uint32_t> commit_to_resend_after(const Transaction& transaction, uint32_t stamp) {
    const auto next = kept_commit(transaction, stamp + 1);
    if (!next) {
        return std::nullopt;
    }
    // A snapshot saves the stamp when it ends, and the documents as they were when it began. It may take hours.
    const Time stamped = kept_commit(transaction, stamp).value_or(*next).time;
    uint32_t after = stamp;
    for (auto commit = kept_commit(transaction, after); commit && commit->time >= stamped - seconds_per_day;) {
        commit = kept_commit(transaction, --after);
    }
    return after;
}

} // namespace osmdex
