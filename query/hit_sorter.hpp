#pragma once

#include "base/scratch.hpp"
#include "query/question.hpp"

namespace osmdex {

/// Where a hit stands in an order. Numbers come first, then text, then hits without a value, whatever the direction.
struct Rank {
    enum Sort { number, text, missing };

    Sort sort = missing;
    double value = 0;
    std::string spelling = {};

    static Rank of(const Feature& hit, const std::string& key);
    bool operator==(const Rank&) const = default;
};

/// Keeps the first hits of an order. Their documents lie in scratch space, and only their ranks in memory. Hits of the
/// same rank go by type and id.
class HitSorter {
public:
    HitSorter(bool is_descending, uint64_t limit) : m_is_descending(is_descending), m_limit(limit) {}

    /// `document` gives the hit's JSON. It is not called for a hit that is known to be past the limit.
    void add(Rank rank, const Feature& hit, const std::function<std::string()>& document);

    /// Whether it has had more hits than the limit.
    bool is_over_limit() const { return m_added > m_limit; }
    /// The rank of the last hit that is kept. There must be one.
    const Rank& last_rank() const { return m_kept.front().rank; }

    /// Shows the hits in order.
    void read(const HitFinder::Visit& visit);

private:
    struct Entry {
        Rank rank;
        ObjectId object;
        std::optional<double> distance;
        uint64_t offset = 0;
        size_t size = 0;
    };

    bool is_before(const Entry& one, const Entry& other) const;
    auto order() const {
        return [this](const Entry& one, const Entry& other) { return is_before(one, other); };
    }

    bool m_is_descending;
    uint64_t m_limit;
    uint64_t m_added = 0;
    std::vector<Entry> m_kept; ///< a heap, with the last hit on top
    Scratch m_documents;
};

} // namespace osmdex
