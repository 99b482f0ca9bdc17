#pragma once

#include "base/context.hpp"
#include "base/file.hpp"
#include "history/history.hpp"
#include "history/tracker.hpp"
#include "store/store.hpp"

namespace osmdex {

/// Reads OSM files of any kind, once, for any number of queries.
std::shared_ptr<const History> open_history(const std::vector<std::string>& files);
/// A store as it stands now, whatever is written to it later.
std::shared_ptr<const History> open_store_history(const Path& folder);

Coverage coverage_of(const StoreState& state);

/// The history in a dataset.
class LocalHistory : public History {
public:
    /// `owner` keeps `data` alive, unless the caller does.
    LocalHistory(const Dataset& data, Coverage coverage, std::shared_ptr<const void> owner = nullptr);
    ~LocalHistory() override;

    Coverage coverage() const override { return m_coverage; }
    void scan(const Scope& scope, const NewPartition& new_partition) const override;

    /// The timeline of one object as it was known after the store's commit `commit`. It has no steps if the object is
    /// not an entity. `versions` must outlive it.
    std::shared_ptr<const Timeline> timeline_of(Versions versions, uint32_t commit, News* news = nullptr) const;

private:
    class Tracked;
    struct Batch;
    struct Readers;

    /// The calling thread's reader. Each call may empty its cache, which invalidates the objects that it returned
    /// before.
    ObjectReader& own_reader() const;

    std::shared_ptr<const void> m_owner;
    const Dataset& m_data;
    Coverage m_coverage;
    std::unique_ptr<Readers> m_readers;
};

} // namespace osmdex
