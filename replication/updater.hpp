#pragma once

#include "base/context.hpp"
#include "replication/apply.hpp"
#include "replication/feed_matching.hpp"

namespace osmdex {

/// A change file, and the source that the user has named for it, if any.
struct ChangeFile {
    std::function<InputFile()> open;
    std::string path;
    SourceNumbers sources;
};

/// Applies diffs to a store, many to a transaction when there are many. Each feed may have a thread of its own.
class Updater {
public:
    /// `committed` is called after each transaction.
    Updater(const Store& store, ApplyOptions options, std::function<void()> committed);

    /// Applies them in the order given.
    void apply_files(const std::vector<ChangeFile>& files);

    /// Places that the user has given, in place of those that the store has or would find, by the source's number.
    using GivenPlaces = std::map<uint32_t, int64_t>;

    /// Makes the sources follow the feed, each from its own place. Returns the feed's newest state.
    FeedState attach(Feed& feed, const FeedMatch& match, const GivenPlaces& given);

    /// Applies the diffs up to `newest` to sources that have just been attached to the feed.
    void catch_up(Feed& feed, const FeedState& newest, const SourceNumbers& attached);

    /// What has been committed from a feed since the last call. Change files count under an empty name.
    ChangeCounts take_counts(const std::string& feed);

private:
    /// A diff that has been fetched, and is yet to be parsed.
    struct Fetched {
        uint64_t bytes = 0;
        std::function<Diff()> parse;
    };

    /// Runs in order; the parsing runs on any core.
    using Fetch = std::function<Fetched(size_t)>;

    /// What came before a diff that fails is committed, and then the failure thrown.
    void apply_all(const std::string& feed, size_t count, const Fetch& fetch);
    void apply_one(const std::string& feed, Diff diff);
    /// The caller holds the lock.
    void commit();

    const Store& m_store;
    ApplyOptions m_options;
    std::function<void()> m_committed;

    // All feeds add to one batch, so that none has to wait while another fetches.
    std::mutex m_mutex;
    std::unique_ptr<StoreEditor> m_batch;
    std::chrono::steady_clock::time_point m_batch_start;
    std::map<std::string, ChangeCounts> m_batch_counts;
    std::map<std::string, ChangeCounts> m_counts;
};

/// What is wrong with a store whose time is in the future, and what to do about it.
std::string describe_future_store(const Store& store);

} // namespace osmdex
