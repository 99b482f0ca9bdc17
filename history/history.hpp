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
    std::vector<Zone> areas = {};  ///< what counts is in all of them
    std::vector<Box> reaches = {}; ///< what never meets one of these does not matter

    /// Sorted. None stands for the latest state, or for all contributions.
    std::vector<Time> times = {};
    std::stop_token stop = {};
    std::optional<Duration> timeout = {};

    /// Where an open range ends. An interval leaves out its end, so for contributions that is after the newest edit.
    Coverage limits_in(Coverage coverage) const {
        return {coverage.from, coverage.until + (view == View::contributions ? 1 : 0)};
    }
    /// `times`, or those that stand for none.
    std::vector<Time> times_in(Coverage coverage) const;
    /// One time for each snapshot, or for each interval of contributions.
    std::vector<Time> labels_in(Coverage coverage) const;
    /// Sets of boxes. What matters meets one in each set.
    std::vector<std::vector<Box>> confines() const;
    /// Throws unless a source with that coverage can answer.
    void check(Coverage coverage) const;
};

/// Takes the timelines of a share of the entities. The shares do not depend on the number of threads.
struct Partition {
    /// Partitions do this side by side.
    std::function<void(const std::shared_ptr<const Timeline>&)> add;
    /// Partitions do this one at a time, in the order of types and ids.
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
    /// Deals out the timelines of all entities that matter to the scope, and perhaps of more.
    virtual void scan(const Scope& scope, const NewPartition& new_partition) const = 0;

    /// Adds to `totals` what the source can work out by itself, and returns the source of the rest, which is to be
    /// scanned; null if nothing is left.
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
