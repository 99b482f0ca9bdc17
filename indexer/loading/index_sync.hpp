#pragma once

#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/fill_indices.hpp"
#include "indexer/loading/index_settings.hpp"
#include "indexer/loading/live_load.hpp"
#include "replication/follower.hpp"
#include "store/changes.hpp"

namespace osmdex {

/// Records that the load holds exactly the store's present state, so that updates go on from there.
void bind_index(Transaction& transaction, const IndexLoad& load, const LoadResult& loaded);

/// The documents that the server rejected for good, as `way/42`, with its reasons.
std::map<std::string, Json> read_failed_documents(const Transaction& transaction);

/// Keeps a load's documents equal to the store's latest state.
class IndexSync : public Output {
public:
    struct Counts {
        std::atomic<uint64_t> indexed = 0;
        std::atomic<uint64_t> deleted = 0;
        std::atomic<uint64_t> rejected = 0;
        std::atomic<uint64_t> places = 0;
    };

    struct Options {
        BulkOptions bulk;
        bool retry_failed = false;
        bool refresh = false; ///< makes what is sent searchable at once, and not within the server's own interval
    };

    IndexSync(const Store& store, ClusterOptions cluster, const Options& options);

    std::string name() const override { return "index"; }
    void catch_up() override;
    void finish() override;

    const Counts& counts() const { return m_counts; }

private:
    /// Throws unless the indices can be brought up to date. If they were restored, it moves the cursor back.
    void check_indices();

    /// Returns whether there is more to send.
    bool send_next();

    /// Sends the documents that the span changed or, with `all_unsure`, all that it may have.
    void send(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure);
    void add_fields(const Snapshot& snapshot, const CommitSpan& span);

    const Store& m_store;
    Cluster m_cluster;
    Options m_options;
    DocumentOptions m_documents;
    TagFields m_fields;
    LiveLoad m_load;
    bool m_needs_refresh = false;
    bool m_fields_unsure = false;
    /// An attempt that did not finish may have sent any state up to this commit.
    uint32_t m_unsure_through = 0;
    Counts m_counts;
};

} // namespace osmdex
