#include "pipeline/changeset.hpp"

#include "base/algorithms.hpp"
#include "base/log.hpp"
#include "changesets/worker.hpp"
#include "output/page.hpp"
#include "replication/follower.hpp"

namespace osmdex {
namespace {

std::string describe(ChangesetRange range) {
    return range.first == range.last ? std::to_string(range.first) : fmt::format("{}-{}", range.first, range.last);
}

std::vector<uint32_t> changesets_of_diff(const Snapshot& snapshot, const ForSource<int64_t>& diff) {
    const Sources& sources = snapshot.state().sources;
    const int64_t sequence = diff.value;
    if (diff.name.empty() && sources.feeds().size() > 1) {
        fail<UsageError>("the store follows several feeds, so give --sequence NAME={} with one of {}", sequence,
                         sources.names_of(sources.numbers()));
    }
    const auto commit = find_sequence(snapshot, sequence, diff.name.empty() ? nullptr : &sources.named(diff.name));
    if (!commit) {
        fail("the store never applied diff {}, or has pruned it; `osmdex status` shows where it stands", sequence);
    }
    if (commit->changesets.empty() && !commit->touched.empty()) {
        fail("diff {} has no changeset ids, as in Geofabrik's public diffs", sequence);
    }
    return commit->changesets;
}

/// Which of a job's changesets the store can show.
struct FoundChangesets {
    std::vector<uint32_t> ids;
    std::vector<std::string> gaps; ///< each completes "the store ..."

    FoundChangesets(const Snapshot& snapshot, const ChangesetJob& job) {
        StoreReader reader(snapshot);
        if (job.sequence) {
            if (const uint64_t pruned = add_whole(reader, changesets_of_diff(snapshot, *job.sequence)); pruned > 0) {
                gaps.push_back(fmt::format("has pruned {} changesets of diff {}", pruned, job.sequence->value));
            }
        }
        std::vector<std::string> missing;
        std::vector<std::string> gone;
        for (const ChangesetRange range : job.ranges) {
            const size_t known = ids.size();
            const uint64_t pruned = add_whole(reader, list_changesets(snapshot, range.first, range.last));
            if (ids.size() == known) {
                (pruned > 0 ? gone : missing).push_back(describe(range));
            } else if (pruned > 0) {
                log::warning("skipped {} changesets in {} that the store has pruned; their files stay as they are",
                             pruned, describe(range));
            }
        }
        if (!missing.empty()) {
            gaps.push_back(fmt::format("has no edits of changeset {}{}", fmt::join(missing, ", "),
                                       snapshot.state().has_pruned() ? ", or has pruned them" : ""));
        }
        if (!gone.empty()) {
            gaps.push_back(fmt::format("has pruned changeset {}", fmt::join(gone, ", ")));
        }
        sort_unique(ids);
    }

    /// Returns how many of the candidates are pruned.
    uint64_t add_whole(StoreReader& reader, const std::vector<uint32_t>& candidates) {
        uint64_t pruned = 0;
        for (const uint32_t id : candidates) {
            reader.trim();
            const Holding holding = holding_of(reader, id);
            pruned += holding == Holding::pruned ? 1 : 0;
            if (holding == Holding::edits) {
                ids.push_back(id);
            }
        }
        return pruned;
    }
};

void publish_changesets(const Snapshot& snapshot, std::span<const uint32_t> ids, PublishOptions options) {
    constexpr size_t ids_per_batch = 5000;
    options.durability = Durability::cached; // no cursor moves on the strength of these files
    std::string undone;
    for (const auto& publisher : make_publishers(options)) {
        Waiting waiting;
        for (size_t start = 0; start < ids.size(); start += ids_per_batch) {
            publisher->publish(snapshot, ids.subspan(start, std::min(ids_per_batch, ids.size() - start)), {}, waiting);
            undone = publisher->delay.empty() ? undone : publisher->delay;
        }
        publisher->report(waiting);
        if (const std::string reason = publisher->why_undone(waiting); !reason.empty()) {
            undone = reason;
        }
    }
    if (!undone.empty()) {
        fail("{}; run this again later", undone);
    }
}

std::string format_changeset(const ChangesetReport& report, ChangesetFormat format) {
    Text text;
    if (format == ChangesetFormat::adiff) {
        write_augmented_diff(report, text);
        return text.str();
    }
    write_real_changeset(report, text);
    if (format == ChangesetFormat::html) {
        return changeset_page(fmt::format("Changeset {}", report.changeset.id), text.view());
    }
    return (text << '\n').str();
}

void write_changesets(const Snapshot& snapshot, std::span<const uint32_t> ids, const ChangesetJob& job,
                      const TextSink& sink) {
    if (job.format != ChangesetFormat::json && ids.size() > 1) {
        fail<UsageError>("that is {} changesets, and this format holds one; use --changesets DIR for many", ids.size());
    }
    std::string failure;
    const InfoById infos = Reporter(job.publish).fetch(snapshot, ids, failure);
    StoreReader reader(snapshot);
    for (const uint32_t id : ids) {
        Reporter::with_report(reader, id, infos.contains(id) ? &infos.at(id) : nullptr,
                              [&](const ChangesetReport& report) { sink(format_changeset(report, job.format)); });
    }
    if (!failure.empty()) {
        fail("{}; the output has only what the edits tell, as with --osm-api none", failure);
    }
}

} // namespace

void run_changeset(const ChangesetJob& job, const TextSink& sink) {
    const Store store(job.store, Access::read);
    const Snapshot snapshot(store);
    const FoundChangesets found(snapshot, job);
    if (job.publish.has_target()) {
        publish_changesets(snapshot, found.ids, job.publish);
    } else {
        write_changesets(snapshot, found.ids, job, sink);
    }
    if (!found.gaps.empty()) {
        const Time covered_from = snapshot.state().covered_from;
        fail("the store {}{}", fmt::join(found.gaps, ", and "),
             covered_from > 0 ? fmt::format("; it covers the time from {}, and a history file would cover all",
                                            format_time(covered_from))
                              : "");
    }
}

void run_worker(const WorkerJob& job) {
    Worker worker(job.store, job.queue, job.publish);
    Follower(job.drains ? std::nullopt : std::optional<Duration>(std::chrono::seconds(1)))
        .run({{"worker", [&] { worker.work(job.drains ? Revisit::all : Revisit::due); }}}, {});
    if (job.drains) {
        worker.report();
    }
}

} // namespace osmdex
