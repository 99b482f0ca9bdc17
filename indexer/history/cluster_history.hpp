#pragma once

#include "history/totals.hpp"
#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"
#include "indexer/client/search.hpp"
#include "indexer/history/history_clauses.hpp"

namespace osmdex {

/// The history that `osmdex import --history` has indexed.
class ClusterHistory : public History {
public:
    ClusterHistory(ClusterOptions cluster, const IndexNames& names);

    Coverage coverage() const override { return m_coverage; }
    /// Streams the entities that may matter from the cluster.
    void scan(const Scope& scope, const NewPartition& new_partition) const override;

    /// Leaves to the cluster's aggregations all that they can answer exactly.
    std::shared_ptr<const History> add_own_totals(const Tabulation& tabulation, Totals& totals) const override;

private:
    /// Reads the buckets of a composite aggregation.
    class Pager {
    public:
        Pager(const ClusterHistory& history, const Json& query, Json sources, Json inner = {});

        /// At most `size` buckets, which hold until the next call; none at the end.
        std::span<const JsonView> next(size_t size);

    private:
        const ClusterHistory& m_history;
        Json m_body;
        std::optional<SearchReply> m_reply;
        bool m_ended = false;
    };
    void aggregate(const Tabulation& tabulation, const ItemClass& items, const Json& query, Totals& totals) const;

    std::shared_ptr<Cluster> m_cluster;
    std::string m_index; ///< not the alias, so that a new import cannot change the data under a query
    Coverage m_coverage;
    Json m_only; ///< a clause that limits which documents `scan` looks for
};

} // namespace osmdex
