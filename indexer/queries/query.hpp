#pragma once

#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"
#include "indexer/queries/filter_query.hpp"
#include "indexer/queries/searched_indices.hpp"
#include "query/question.hpp"

namespace osmdex {

/// Answers a question from the indices of one name or several. An object that several of them have is one hit.
class Query : public HitFinder {
public:
    /// Looks up the indices behind the names, and throws if they cannot answer the question.
    Query(Cluster& cluster, const std::vector<IndexNames>& names, Question question);

    /// The names, as a request's path has them.
    const std::string& target() const { return m_target; }

    // The body of the first request of `run`, and of `count`.
    Json request() const;
    Json count_request() const;

    /// Whether that request gives just the answer, with nothing left to check or sort.
    bool is_exact() const { return m_filter.is_exact() && !m_question.near && !m_question.sort && !may_repeat(); }

    uint64_t count() override;
    bool run(const Visit& visit) override;

    /// Whether all the indices have a field of numbers, of items or of a script.
    bool has_field(const std::string& field) const;

private:
    class Hits;

    bool may_repeat() const { return m_indices.size() > 1; }
    FilterQuery translate_for(const SearchedIndices& indices) const;
    void require_stored(const std::vector<std::string>& fields) const;
    void require_searchable(const Json& request) const;
    uint64_t count_distinct();

    Json clauses(const Json& filter, double radius) const;
    Json doubtful() const;
    uint64_t first_page_size() const;
    std::string field_to_sort_by() const;
    bool run_nearest(const Visit& visit);
    bool run_sorted(const Visit& visit);

    Cluster& m_cluster;
    std::string m_target;
    Question m_question;
    std::vector<SearchedIndices> m_indices; ///< one for each name
    FilterQuery m_filter;
    std::vector<std::string> m_fields_checked; ///< what the filter reads of a hit
};

} // namespace osmdex
