#pragma once

#include "indexer/live_load.hpp"
#include "store/store.hpp"

/// Each index is stamped with the commit that it holds, and the store records the last stamp that all of them took.
/// If either side is restored from a backup, the two disagree.
namespace osmdex {

void record_stamp(Transaction& transaction, uint32_t commit);
std::optional<uint32_t> recorded_stamp(const Transaction& transaction);

/// The commit that the indices have gone back to, if one of them was restored. `before` must have been taken before
/// `load` last looked at the indices.
std::optional<uint32_t> restored_commit(const Snapshot& before, const LiveLoad& load);

std::string describe_restore(const std::string& index, uint32_t commit);

/// The commit after which all must be sent again to indices that were restored to `stamp`. Nothing if the store has
/// pruned the commits since.
std::optional<uint32_t> commit_to_resend_after(const Transaction& transaction, uint32_t stamp);

} // namespace osmdex
