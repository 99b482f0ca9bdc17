#pragma once

#include "base/context.hpp"
#include "replication/apply.hpp"

namespace osmdex {

/// Applies diffs to a store, many to a transaction when there are many.
class Updater {
public:
    /// `committed` is called after each transaction.
    Updater(const Store& store, ApplyOptions options, std::function<void()> committed);

    /// Applies change files in the order given.
    void apply_files(const std::vector<std::string>& sources);

    /// Applies all that the feed has past the store's place, which it finds by time if the feed is new to the
    /// store. `after`, if given, is taken as that place, and then cleared.
    void catch_up(Feed& feed, std::optional<int64_t>& after);

    /// What has been committed since the last call.
    ChangeCounts take_counts() { return std::exchange(m_counts, {}); }

private:
    /// A diff that has been fetched, and is yet to be parsed.
    struct Fetched {
        uint64_t bytes = 0;
        std::function<Diff()> parse;
    };

    /// Runs in order; the parsing runs on any core.
    using Fetch = std::function<Fetched(size_t)>;

    /// What came before a diff that fails is committed, and then the failure thrown.
    void apply_all(size_t count, const Fetch& fetch);
    int64_t find_position(Feed& feed, const FeedState& newest, std::optional<int64_t> after);

    const Store& m_store;
    ApplyOptions m_options;
    std::function<void()> m_committed;
    ChangeCounts m_counts;
};

/// What is wrong with a store whose time is in the future, and what to do about it.
std::string describe_future_store(const Store& store);

} // namespace osmdex
