#pragma once

#include "indexer/loading/live_load.hpp"
#include "store/store.hpp"

/// After each batch of commits is sent, the indices are stamped with its last commit, and then the store records that
/// stamp. If either side is restored from a backup, the two disagree.
namespace osmdex {

inline constexpr auto index_cursor = "index";

/// The recorded stamp is a cursor too, so the store keeps all that may have to be sent again after a crash.
inline constexpr auto stamp_cursor = "index-stamp";
/// While commits are sent again, the cursor is behind what the store has sent before. This record then has that commit.
inline constexpr auto resend_record = "index_resent_through";

uint32_t last_commit_sent(const Transaction& transaction);

/// Throws if the indices hold a commit that the store never sent. `after` must have been taken while no update runs, or
/// after `load` last looked at the indices.
void require_index_not_ahead(const Snapshot& after, const LiveLoad& load, const Path& store);

/// Indices whose stamp is behind the store's cursor.
struct IndexLag {
    uint32_t stamp = 0;
    /// They once had a later stamp. Otherwise the last run may just have ended between sending and stamping.
    bool is_restored = false;

    std::string describe(const std::string& index) const;
};

/// `before` must have been taken before `load` last looked at the indices.
std::optional<IndexLag> find_index_lag(const Snapshot& before, const LiveLoad& load);

/// The commit after which all must be sent again to indices that have this stamp. Nothing if the store has pruned the
/// commits since.
std::optional<uint32_t> commit_to_resend_after(const Transaction& transaction, uint32_t stamp);

} // namespace osmdex
