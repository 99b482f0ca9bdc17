#pragma once

#include "base/units.hpp"
#include "filter/filter.hpp"
#include "history/timeline.hpp"
#include "history/times.hpp"
#include "history/zone.hpp"

#include <functional>
#include <stop_token>

namespace osmdex {

enum class View { snapshots, contributions };

/// What a query reads.
struct Scope {
    View view = View::snapshots;
    Filter filter = {};
    std::vector<Zone> areas = {};  ///< an item must lie in all of these, and is clipped to them
    std::vector<Box> reaches = {}; ///< a source may skip an entity whose box misses even one of these

    /// Sorted. If empty, the query reads the latest state, or all contributions.
    std::vector<Time> times = {};
    std::stop_token stop = {};
    std::optional<Duration> timeout = {};

    /// The times that an open range, such as `2020/`, runs from and to. An interval of contributions excludes its end,
    /// so there the limit is one second after the newest edit.
    Coverage limits_in(Coverage coverage) const {
        return {coverage.from, coverage.until + (view == View::contributions ? 1 : 0)};
    }
    /// `times` or, if that is empty, the time of the latest state or the two ends of the whole history.
    std::vector<Time> times_in(Coverage coverage) const;
    /// One time for each snapshot, or for each interval of contributions.
    std::vector<Time> labels_in(Coverage coverage) const;
    /// The areas and reaches as sets of boxes, for narrowing a search. An entity can matter only if it meets at least
    /// one box of every set.
    std::vector<std::vector<Box>> confines() const;
    /// Throws unless a source with that coverage can answer.
    void check(Coverage coverage) const;
};

/// Receives the timelines of one batch of entities. The batches are the same for any number of threads.
struct Partition {
    /// Called for each timeline. Different partitions may be called at the same time.
    std::function<void(const std::shared_ptr<const Timeline>&)> add;
    /// Called after the last timeline, for one partition at a time, in the order of types and ids.
    std::function<void()> finish;
};

struct Tabulation;
struct Totals;

/// A source of history: files, a store or a cluster. Any number of queries and threads may share one. It
/// must be made with std::make_shared, as its items keep it alive.
class History : public std::enable_shared_from_this<History> {
public:
    using NewPartition = std::function<Partition()>;

    virtual ~History() = default;

    virtual Coverage coverage() const = 0;
    /// Passes the timeline of every entity that matters to the scope to a partition. It may pass others too.
    virtual void scan(const Scope& scope, const NewPartition& new_partition) const = 0;

    /// Adds to `totals` what the source can compute without a scan, as a cluster can with aggregations. Returns a
    /// History of the remaining entities, for the caller to scan; null if none remain.
    virtual std::shared_ptr<const History> add_own_totals(const Tabulation& /*tabulation*/, Totals& /*totals*/) const {
        return shared_from_this();
    }
};

/// Throws if a result would have more rows than anyone can use.
void check_result_size(double rows);

/// Enforces a scope's stop token and time-out.
class Deadline {
public:
    explicit Deadline(const Scope& scope) : m_scope(scope) {}

    /// Throws Interrupted, or Error after the time-out.
    void check() const;

private:
    const Scope& m_scope;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

} // namespace osmdex
