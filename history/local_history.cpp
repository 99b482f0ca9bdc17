#include "history/local_history.hpp"

#include "geometry/shape_builder.hpp"
#include "input/sorted_input.hpp"
#include "store/builder.hpp"

#include "osm/dataset_views.hpp"
#include <oneapi/tbb/enumerable_thread_specific.h>

namespace osmdex {
namespace {

/// The entities that a store's spatial index finds in the smallest of the scope's areas. Returns nothing if there is no
/// index, or if even that area is so large that the list might not fit in memory.
std::optional<std::vector<ObjectId>> entities_near(const Dataset& data, const Scope& scope) {
    double least = 25; // square degrees
    std::optional<std::vector<Box>> boxes;
    for (const std::vector<Box>& set : scope.confines()) {
        double size = 0;
        for (const Box& box : set) {
            size += (box.max.lon() - box.min.lon()) * (box.max.lat() - box.min.lat());
        }
        if (size < least) {
            least = size;
            boxes = set;
        }
    }
    return boxes ? data.entities_in(*boxes) : std::nullopt;
}

uint32_t as_object_time(Time time) {
    return static_cast<uint32_t>(std::clamp<Time>(time, 0, UINT32_MAX));
}

} // namespace

/// A shape is built when it is first asked for, on whichever thread that is, so each thread has a reader.
struct LocalHistory::Readers : tbb::enumerable_thread_specific<std::optional<ObjectReader>> {};

LocalHistory::LocalHistory(const Dataset& data, Coverage coverage, std::shared_ptr<const void> owner)
    : m_owner(std::move(owner)), m_data(data), m_coverage(coverage), m_readers(std::make_unique<Readers>()) {}

LocalHistory::~LocalHistory() = default;

ObjectReader& LocalHistory::own_reader() const {
    std::optional<ObjectReader>& reader = m_readers->local();
    if (!reader) {
        reader.emplace(m_data);
    }
    reader->trim();
    return *reader;
}

/// Keeps alive the objects and the history that the timelines of one partition point to.
struct LocalHistory::Batch {
    explicit Batch(const LocalHistory& source) : history(source.shared_from_this(), &source) {}

    std::shared_ptr<const LocalHistory> history;
    ObjectBuffer objects;
};

class LocalHistory::Tracked : public Timeline {
public:
    Tracked(std::shared_ptr<const Batch> batch, Versions all, uint32_t commit)
        : m_batch(std::move(batch)), m_commit(commit) {
        versions = all;
        known_from = m_batch->history->m_coverage.from;
    }

    Built build(const Step& step) const override {
        MembersAt members(m_batch->history->own_reader(), {m_commit, step.time});
        thread_local ShapeBuilder builder(ShapeBuilder::Routes::as_members);
        return {builder.build(versions[step.version], members), std::nullopt};
    }

private:
    std::shared_ptr<const Batch> m_batch;
    uint32_t m_commit;
};

void LocalHistory::scan(const Scope& scope, const NewPartition& new_partition) const {
    struct Job {
        explicit Job(Tracker::Bounds bounds) : tracker(bounds) {}

        Tracker tracker;
        std::optional<Partition> partition;
        std::shared_ptr<Batch> batch;
    };
    const Time floor =
        scope.view == View::contributions ? m_coverage.from : (scope.times.empty() ? INT64_MAX : scope.times.front());
    const Deadline deadline(scope);
    const BlocksWith data(m_data, entities_near(m_data, scope));
    const auto may_matter = [&](const Object& version) { return version.visible() && scope.filter.may_match(version); };
    const auto work = [&](Job& job, std::span<const Object> objects) {
        deadline.check();
        for_each_object(objects, [&](Versions versions) {
            if (!is_entity(versions) || !data.wants(versions[0].object_id()) ||
                std::ranges::none_of(versions, may_matter)) {
                return;
            }
            if (!job.partition) {
                job.partition = new_partition();
                job.batch = std::make_shared<Batch>(*this);
            }
            auto timeline = std::make_shared<Tracked>(job.batch, job.batch->objects.keep(versions), UINT32_MAX);
            job.tracker.track(*timeline, scope.filter, own_reader());
            job.partition->add(std::move(timeline));
        });
    };
    const auto finish = [](Job& job) {
        if (const auto partition = std::exchange(job.partition, std::nullopt)) {
            partition->finish();
        }
    };
    for (const Type type : all_types) {
        if (scope.filter.allows(type)) {
            osmdex::scan<Job>(data, type, work, finish, Tracker::Bounds{as_object_time(floor)});
        }
    }
}

std::shared_ptr<const Timeline> LocalHistory::timeline_of(Versions versions, uint32_t commit, News* news) const {
    auto timeline =
        std::make_shared<Tracked>(std::make_shared<Batch>(*this), versions_up_to(versions, {commit}), commit);
    if (is_entity(timeline->versions)) {
        Tracker({as_object_time(m_coverage.from), commit, news}).track(*timeline, {}, own_reader());
    }
    return timeline;
}

Coverage coverage_of(const StoreState& state) {
    const Time from = state.whole_from();
    return {from, state.data_time == 0 ? 0 : std::max(state.data_time, from),
            state.sources.size() > 1 ? state.sources.oldest_time() : 0};
}

std::shared_ptr<const History> open_history(const std::vector<std::string>& files) {
    const auto data = std::make_shared<SortedInput>(InputFile::open_all(files));
    return std::make_shared<LocalHistory>(*data, coverage_of(state_of_import(*data, std::nullopt)), data);
}

std::shared_ptr<const History> open_store_history(const Path& folder) {
    struct Opened {
        explicit Opened(const Path& path) : store(path, Access::read), snapshot(store) {}

        Store store;
        Snapshot snapshot;
    };
    const auto opened = std::make_shared<Opened>(folder);
    return std::make_shared<LocalHistory>(opened->snapshot, coverage_of(opened->snapshot.state()), opened);
}

} // namespace osmdex
