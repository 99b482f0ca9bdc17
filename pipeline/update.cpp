#include "pipeline/update.hpp"

#include "base/log.hpp"
#include "changesets/outputs.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/updater.hpp"
#include "store/compaction.hpp"

namespace osmdex {
namespace {

class UpdateRun {
public:
    explicit UpdateRun(UpdateJob job) : m_job(std::move(job)) {}

    void run(const UpdateWatcher& watcher) {
        if (!m_job.files.empty() && (follows() || m_job.after_sequence)) {
            fail<UsageError>("--follow and --after-sequence are for a feed, and cannot go with change files");
        }
        if (!m_job.files.empty() && !m_job.queue.empty()) {
            fail<UsageError>(
                "the queue holds sequence numbers, which change files lack; use --source, or --changesets");
        }
        if (m_job.interval == Duration()) {
            fail<UsageError>("--interval must be above zero");
        }

        m_job.store.check_dropped_outputs();
        const Store store(m_job.store.folder, Access::write);
        m_job.store.check_retention(m_job.store.keep_history && read_document_options(Snapshot(store)).history);
        if (!m_job.force) {
            m_job.store.refuse_shorter_retention(Snapshot(store).state().keep_history);
        }
        std::optional<Feed> feed = make_feed(store);
        auto outputs = index_outputs(store);
        if (m_job.store.changes_settings()) {
            store.write([&](Transaction& transaction) { m_job.store.write_settings(transaction); });
        }
        compact_if_due(store);
        const bool publishes = add_changeset_outputs(store, outputs);
        Follower follower(m_job.interval);
        const auto watching = watcher ? watcher(store, follower) : nullptr;

        Updater updater(store, {read_region(Snapshot(store)), publishes ? require_changeset_ids : nullptr},
                        [&] { follower.wake(); });
        const auto advance = [&] {
            try {
                feed ? updater.catch_up(*feed, m_job.after_sequence) : updater.apply_files(m_job.files);
            } catch (const Error&) {
                report(store, updater.take_counts(), /*even_if_none=*/false);
                throw;
            }
            report(store, updater.take_counts(), /*even_if_none=*/!follows());
        };
        follower.run("feed", advance, outputs);
    }

private:
    /// For services whose outage costs nothing but time, as the next run catches up.
    static constexpr std::chrono::seconds short_patience{15};

    bool follows() const { return m_job.interval.has_value(); }

    /// A follower shows an outage in its health check, and tries again by itself.
    Duration patience(Duration otherwise) const {
        return std::min<Duration>(
            {m_job.cluster.options.retry_for, otherwise, follows() ? std::chrono::seconds(5) : otherwise});
    }

    std::vector<std::unique_ptr<Output>> index_outputs(const Store& store) {
        std::vector<std::unique_ptr<Output>> outputs;
        if (const auto binding = IndexBinding::read(Snapshot(store))) {
            m_job.cluster.default_to(binding);
            if (m_job.cluster.index != binding->name) {
                fail("the store in {0} keeps the index \"{1}\" current, not \"{2}\"; to change that, run "
                     "`osmdex import --store {0} --index {2}`",
                     m_job.store.folder, binding->name, m_job.cluster.index);
            }
            ClusterOptions cluster = m_job.cluster.cluster_options();
            cluster.retry_for = patience(cluster.retry_for);
            outputs.push_back(std::make_unique<IndexSync>(
                store, cluster, IndexSync::Options{m_job.cluster.bulk, m_job.retry_failed, !follows()}));
        } else {
            m_job.cluster.refuse_insisted(fmt::format(
                "is for an index, and the store has none; `osmdex import --store {}` makes one", m_job.store.folder));
        }
        return outputs;
    }

    /// Returns whether there are any.
    bool add_changeset_outputs(const Store& store, std::vector<std::unique_ptr<Output>>& outputs) const {
        const size_t others = outputs.size();
        PublishOptions options = m_job.publish;
        options.timeout = m_job.cluster.options.timeout;
        options.patience = patience(short_patience);
        for (auto& publisher : make_publishers(options)) {
            outputs.push_back(publishing_output(store, std::move(publisher), follows() ? Revisit::due : Revisit::all));
        }

        if (!m_job.queue.empty()) {
            outputs.push_back(queue_output(store, m_job.queue, m_job.cluster.options.timeout));
        }
        for (const auto& [name, work] : unfinished_work(Snapshot(store))) {
            if (std::ranges::find(outputs, name, &Output::name) == outputs.end()) {
                log::warning(
                    "this run has no --{0}, so the store keeps history for it; if it is over, give --drop-output {0}",
                    name);
            }
        }
        return outputs.size() > others;
    }

    std::optional<Feed> make_feed(const Store& store) const {
        const std::string location = m_job.source.empty() ? Snapshot(store).state().feed_url : m_job.source;
        if (!m_job.files.empty() ||
            (location.empty() && (m_job.retry_failed || m_job.store.changes_settings()) && !follows())) {
            return std::nullopt;
        }
        if (location.empty()) {
            fail<UsageError>("the imported file named no feed; give --source, or change files to apply");
        }
        return std::optional<Feed>(std::in_place, location, m_job.cluster.options.timeout, patience(short_patience));
    }

    static void report(const Store& store, const ChangeCounts& counts, bool even_if_none) {
        if (counts.diffs == 0 && !even_if_none) {
            return;
        }
        const StoreState state = Snapshot(store).state();
        log::info("applied {} diffs: {} changes, {} known already{}{}; the store is at {}{}", counts.diffs,
                  counts.applied, counts.known,
                  counts.outside > 0 ? fmt::format(", {} outside the region", counts.outside) : "",
                  counts.redated > 0 ? fmt::format(", {} with an impossible time corrected", counts.redated) : "",
                  state.sequence != StoreState::none ? fmt::format("sequence {}", state.sequence)
                                                     : fmt::format("commit {}", state.commit),
                  state.data_time > 0 ? ", " + format_time(state.data_time) : "");
    }

    UpdateJob m_job;
};

} // namespace

void run_update(UpdateJob job, const UpdateWatcher& watcher) {
    UpdateRun(std::move(job)).run(watcher);
}

} // namespace osmdex
