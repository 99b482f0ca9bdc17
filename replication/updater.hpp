#pragma once

#include "base/progress.hpp"
#include "replication/apply.hpp"

namespace osmdex {

/// Applies diffs to a store, many to a transaction when there are many.
class Updater {
public:
    /// `committed` is called after each transaction.
    Updater(const Store& store, ApplyOptions options, Progress& progress, std::function<void()> committed);

    /// Applies change files in the order given.
    void apply_files(const std::vector<std::string>& sources);

    /// Applies all that the feed has past the store's place, which it finds by time if the feed is new to the
    /// store. `after`, if given, is taken as that place, and then cleared.
    void catch_up(Feed& feed, std::optional<int64_t>& after);

    /// What has been committed since the last call.
    ChangeCounts take_counts() { return std::exchange(m_counts, {}); }

private:
    /// Gets a diff in two steps: the first runs in order, the one that it returns on any core.
    using Fetch = std::function<std::function<Diff()>(size_t)>;

    /// What came before a diff that fails is committed, and then the failure thrown.
    void apply_all(size_t count, const Fetch& fetch);
    int64_t find_place(Feed& feed, const FeedState& newest, std::optional<int64_t> after);

    const Store& m_store;
    ApplyOptions m_options;
    Progress& m_progress;
    std::function<void()> m_committed;
    ChangeCounts m_counts;
};

/// What is wrong with a store whose time is in the future, and what to do about it.
std::string describe_future_store(const Store& store);

} // namespace osmdex
