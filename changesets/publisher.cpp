#include "changesets/publisher.hpp"

#include "base/error.hpp"

namespace osmdex {

Reporter::Reporter(const PublishOptions& options) {
    if (!options.changeset_feed.empty()) {
        m_source = changeset_feed_source(options.changeset_feed, options.timeout, options.patience);
    } else if (!options.osm_api.empty()) {
        m_source = osm_api_source(options.osm_api, options.timeout, options.patience);
    }
}

InfoById Reporter::fetch(const Snapshot& snapshot, std::span<const uint32_t> ids, std::string& failure) {
    InfoById found;

    StoreReader reader(snapshot);
    const auto first_edit = [&](uint32_t id) {
        reader.trim();
        const Changeset changeset = find_changeset_edits(reader, id);
        return changeset.first_edit != nullptr ? changeset.first_edit->time : snapshot.state().data_time;
    };
    failure.clear();
    try {
        if (m_source && !ids.empty()) {
            m_source->fetch(ids, first_edit, found);
        }
    } catch (const Outage& outage) {
        failure = outage.what();
    }
    return found;
}

bool Reporter::with_report(StoreReader& reader, uint32_t id, const ChangesetInfo* info,
                           const std::function<void(const ChangesetReport&)>& use) {
    const Changeset changeset = build_changeset(reader, id);
    if (changeset.first_edit != nullptr) {
        const ChangesetInfo known = info != nullptr ? *info : ChangesetInfo::from_edits(changeset);
        use({changeset, known, is_incomplete(changeset, known, reader.state().covered_from)});
    }
    reader.trim();
    return changeset.first_edit != nullptr;
}

std::vector<std::unique_ptr<Publisher>> make_publishers(const PublishOptions& options) {
    std::vector<std::unique_ptr<Publisher>> publishers;
    if (!options.destination.empty()) {
        publishers.push_back(file_publisher(options));
    }
    if (!options.osmcha_url.empty()) {
        publishers.push_back(osmcha_publisher(options));
    }
    return publishers;
}

std::optional<Commit> find_sequence(const Snapshot& snapshot, int64_t sequence, const Source* source) {
    const auto is_it = [&](const Commit& commit) {
        const SourceNumbers sources = commit.sources.empty() ? SourceNumbers{0} : commit.sources;
        return commit.sequence == sequence && (source == nullptr || std::ranges::contains(sources, source->number));
    };
    // Counting back from the last commit finds it at once, unless loose files or another feed came in between.
    const StoreState& state = snapshot.state();
    const int64_t back = state.sources.highest_sequence() - sequence;
    if (back >= 0 && back < state.commit) {
        if (auto commit = Commit::read_from(snapshot, static_cast<uint32_t>(state.commit - back));
            commit && is_it(*commit)) {
            return commit;
        }
    }
    std::optional<Commit> latest;
    for (auto commit = Commit::read_from(snapshot, 0); commit;
         commit = Commit::read_from(snapshot, commit->number + 1)) {
        latest = is_it(*commit) ? commit : latest;
    }
    return latest;
}

} // namespace osmdex
