#pragma once

#include "indexer/client/catalog.hpp"

#include "base/time.hpp"
#include <thread>

namespace osmdex {

struct LoadOptions {
    bool replace = false; ///< may take over a name that is in use
    bool force = false;   ///< even with under half its documents
    bool resume = false;  ///< takes over the indices of an interrupted load
    std::optional<int> shards;
    std::optional<int> replicas;
    bool has_places = false;
    bool replaces_history = false;  ///< may delete a history index under the name, with or without a new one
    std::optional<uint32_t> commit; ///< of the store that will keep the load current, if one will
    std::string previous_load;      ///< the one that this store has kept current so far
};

/// The life of one import's indices: made beside those that serve, and either published whole or removed.
class IndexLoad {
public:
    /// Checks that the name may be taken, and removes what dead loads of it left behind.
    IndexLoad(Cluster& cluster, IndexNames names, const LoadOptions& options);
    /// Removes the indices unless they were published or are kept.
    ~IndexLoad();

    const std::string& id() const { return m_id; }
    const IndexNames& names() const { return m_names; }
    Cluster& cluster() const { return m_cluster; }
    std::string write_alias(std::string_view suffix) const { return m_names.write_alias(suffix, m_id); }

    /// Throws if one of the name's aliases serves over twice as many documents, unless that is forced.
    void check_size(const std::string& alias, uint64_t documents);

    /// `fingerprint` stands for all the bulk actions that will follow. Returns how many of their bytes an interrupted
    /// load has delivered. Throws if that load had another fingerprint.
    uint64_t begin(const std::string& fingerprint);
    /// The indices are told this every few seconds.
    void note_delivered(uint64_t bytes) { m_delivered = bytes; }
    void note_data_time(Time time) { m_data_time = time; }
    /// Leaves the indices for a later load to resume, if they have been told of any progress.
    void keep_for_resume() { m_is_kept = m_has_progress.load(); }

    /// `expected_bytes` of documents set the number of shards, unless the options or the body do.
    void create(std::string_view suffix, Json body, uint64_t expected_bytes);

    /// Makes the given parts searchable, and throws unless each holds exactly that many documents.
    void verify(const std::map<std::string, uint64_t>& documents);

    /// Points the aliases at this load, the user's own too, in one step. If that fails, the indices are kept.
    void publish();

    /// Deletes the load before. Where the server will not, the next import or update does.
    void remove_replaced();

private:
    bool is_superseded(const IndexEntry& entry, const std::vector<IndexEntry>& entries) const;
    void check_name(const std::vector<IndexEntry>& entries) const;
    Json switch_actions(const std::vector<IndexEntry>& entries) const;
    void retire(const IndexEntry& entry, Json& actions) const;
    void remove(const std::string& index);
    void adopt(const std::vector<IndexEntry>& entries);
    Json mark(std::string_view suffix, const Json& lease) const;
    /// Failures are only logged.
    void write_marks(size_t count, const Json& lease);
    void keep_marking(const std::stop_token& stop);

    Cluster& m_cluster;
    IndexNames m_names;
    LoadOptions m_options;
    std::string m_id;
    std::set<std::string> m_aliases_in_use;
    std::vector<std::string> m_replaced;
    bool m_may_be_published = false;

    std::mutex m_mutex;
    std::map<std::string, Json, std::less<>> m_bodies; ///< of the parts that may exist, as the user wants them
    std::string m_fingerprint;
    std::atomic<uint64_t> m_delivered = 0;
    std::atomic<Time> m_data_time = 0;
    std::atomic<bool> m_has_progress = false;
    bool m_is_kept = false;
    std::jthread m_renewer;
};

} // namespace osmdex
