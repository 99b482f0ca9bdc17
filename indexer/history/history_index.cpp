#include "indexer/history/history_index.hpp"

#include "base/error.hpp"
#include "indexer/history/history_documents.hpp"
#include "mapping/bulk_action.hpp"

namespace osmdex {
namespace {

/// Makes any rejected document an error. No OSM data can cause a server to reject a state, so something else is wrong,
/// and going on without the state would make later answers wrong.
BulkLoader::Listener failing_listener() {
    return {[](const Rejection& rejection) {
        fail("the server rejected the state {} of the history: {}", rejection.id, rejection.reason);
    }};
}

struct StateActions {
    StateWriter writer;
    Text text;
    Spool actions;
    uint64_t count = 0;
};

} // namespace

uint64_t encode_history(const Dataset& data, Coverage coverage, const std::function<void(std::string_view)>& sink) {
    progress().begin("indexing the history");
    uint64_t total = 0;
    std::make_shared<LocalHistory>(data, coverage)->scan({.view = View::contributions}, [&] {
        const auto job = std::make_shared<StateActions>();
        const auto add = [job](const std::shared_ptr<const Timeline>& timeline) {
            for (size_t index = 0; const StateRole& role : roles_of(*timeline)) {
                job->text.clear();
                job->text << BulkAction<std::string>{history_document_id(timeline->versions[0].object_id(), role.time)};
                job->writer.write(timeline, index++, role, job->text);
                job->actions.add((job->text << '\n').view());
                ++job->count;
            }
        };
        const auto finish = [&, job] {
            job->actions.read(sink);
            total += job->count;
            progress().advance(job->count);
        };
        return Partition{add, finish};
    });

    return total;
}

void update_history(const Snapshot& snapshot, const CommitSpan& span, bool unsure, Cluster& cluster,
                    const LiveLoad& load, const BulkOptions& bulk) {
    const auto history = std::make_shared<LocalHistory>(snapshot, coverage_of(snapshot.state()));
    const auto work = [&](StateActions& job, ObjectReader& reader, ObjectId entity) {
        const Versions versions = reader.versions(entity);
        News news{span.after};
        const auto timeline = history->timeline_of(versions, span.last, &news);
        if (news.commits.empty()) {
            return;
        }
        const auto send = [&](uint32_t time, std::string_view document) {
            Text action;
            load.write_action(history_suffix, history_document_id(entity, time), span.last, document, action);
            job.actions.add(action.view());
        };
        // The index holds this entity's timeline as of one of the `earlier` commits, but we do not know which. For each
        // state's time, `held` counts how many of those timelines have it: [0] as settled, [1] as unsettled. A state is
        // skipped only if it ends before the first new edit, and all of them have it with the same flag. Times left in
        // `held` at the end are not in the new timeline, so their documents are deleted.
        std::set<uint32_t> earlier = unsure ? news.commits : std::set<uint32_t>();
        earlier.insert(span.after);
        std::map<uint32_t, std::array<size_t, 2>> held;
        for (const uint32_t commit : earlier) {
            for (const StateRole& role : roles_of(*history->timeline_of(versions, commit))) {
                ++held[role.time].at(role.unsettled ? 1 : 0);
            }
        }
        const std::vector<StateRole> roles = roles_of(*timeline);
        StateWriter writer;
        for (size_t i = 0; i < roles.size(); ++i) {
            const bool ends_before_news = i + 1 < roles.size() && roles[i + 1].time < news.earliest;
            if (!ends_before_news || held[roles[i].time].at(roles[i].unsettled ? 1 : 0) < earlier.size()) {
                job.text.clear();
                writer.write(timeline, i, roles[i], job.text);
                send(roles[i].time, job.text.view());
            }
            held.erase(roles[i].time);
        }
        for (const auto& [time, marks] : held) {
            send(time, "");
        }
    };
    BulkLoader loader(cluster, bulk, failing_listener());

    scan_objects<StateActions>(
        snapshot, StoreReader(snapshot).with_parents(span.touched), work, [&](StateActions& job) {
            std::exchange(job.actions, {}).read([&](std::string_view text) { loader.add("", text); });
        });
    loader.flush();
}

} // namespace osmdex
