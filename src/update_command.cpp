#include "base/log.hpp"
#include "base/strings.hpp"
#include "changesets/outputs.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/updater.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/monitor.hpp"
#include "src/publish_arguments.hpp"
#include "src/report.hpp"
#include "src/store_arguments.hpp"

namespace osmdex {
namespace {

class UpdateCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_files,
                     "Change files (.osc, .osc.gz, .o5c) to apply in this order, in place of a feed");
        options.text("--source", "URL|DIR", m_source,
                     "The feed: an http(s) or s3:// URL, or a folder [the last one used]");
        options.integer("--after-sequence", m_after, 0, 999'999'999,
                        "Go on after this diff [found by number or by time]");
        options.flag("--follow", m_follow, "Keep running, and ride out outages");
        options.duration("--interval", m_interval, "How often --follow looks at the feed [10s]");
        options.text("--listen", "[HOST:]PORT", m_listen, "With --follow, serve /metrics and /health [on loopback]");
        options.flag("--retry-failed", m_retry_failed, "Send the documents that the server rejected once more");
        m_store.declare(options, "The store that `osmdex import --store` made");
        m_store.declare_settings(options);
        options.flag("--force", m_force, "Let --keep-history shorten the retention");
        m_publish.declare(options, "Add each sequence to this redis:// queue, for `osmdex changeset` workers");

        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        if (!m_files.empty() && (m_follow || m_after)) {
            fail<UsageError>("--follow and --after-sequence are for a feed, and cannot go with change files");
        }
        if (!m_files.empty() && !m_publish.queue().empty()) {
            fail<UsageError>(
                "the queue holds sequence numbers, which change files lack; use --source, or --changesets");
        }
        if (m_interval.count() == 0) {
            fail<UsageError>("--interval must be above zero");
        }
        refuse_idle_options();
        m_store.check_dropped_outputs();
        const Store store(m_store.required_folder(), Access::write);
        m_store.check_retention(m_store.keep_history && read_document_options(Snapshot(store)).history);
        if (!m_force) {
            m_store.refuse_shorter_retention(Snapshot(store).state().keep_history);
        }
        std::optional<Feed> feed = make_feed(store);
        auto outputs = index_outputs(store);
        if (m_store.changes_settings()) {
            store.write([&](Transaction& transaction) { m_store.write_settings(transaction); });
        }
        const bool publishes = add_changeset_outputs(store, outputs);
        Follower follower(m_follow ? std::optional(m_interval) : std::nullopt);
        std::optional<Monitor> monitor;
        if (m_follow && !m_listen.empty()) {
            monitor.emplace(m_listen, store, follower);
        }

        ProgressDisplay display;
        Updater updater(store, {read_region(Snapshot(store)), publishes ? require_changeset_ids : nullptr},
                        [&] { follower.wake(); });
        const auto advance = [&] {
            try {
                feed ? updater.catch_up(*feed, m_after) : updater.apply_files(m_files);
            } catch (const Error&) {
                report(store, updater.take_counts(), /*even_if_none=*/false);
                throw;
            }
            report(store, updater.take_counts(), /*even_if_none=*/!m_follow);
        };
        follower.run("feed", advance, outputs);
    }

private:
    /// For services whose outage costs nothing but time, as the next run catches up.
    static constexpr std::chrono::seconds short_patience{15};

    void refuse_idle_options() const {
        if (!m_follow) {
            refuse_typed({"--listen", "--interval"}, "needs --follow");
        }
        if (!m_files.empty()) {
            refuse_typed({"--source"}, "names a feed, and cannot go with change files");
        }
    }

    /// A follower shows an outage in its health check, and tries again by itself.
    Duration patience(Duration otherwise) const {
        return std::min<Duration>({m_cluster.retry_for(), otherwise, m_follow ? std::chrono::seconds(5) : otherwise});
    }

    std::vector<std::unique_ptr<Output>> index_outputs(const Store& store) {
        std::vector<std::unique_ptr<Output>> outputs;
        if (const auto binding = IndexBinding::read(Snapshot(store))) {
            m_cluster.default_to(binding);
            if (m_cluster.index != binding->name) {
                fail("the store in {0} keeps the index \"{1}\" current, not \"{2}\"; to change that, run "
                     "`osmdex import --store {0} --index {2}`",
                     m_store.folder, binding->name, m_cluster.index);
            }
            ClusterOptions cluster = m_cluster.cluster_options();
            cluster.retry_for = patience(cluster.retry_for);
            outputs.push_back(std::make_unique<IndexSync>(
                store, cluster, IndexSync::Options{m_cluster.bulk, m_retry_failed, !m_follow}));
        } else {
            refuse_typed(ClusterArguments::option_names({"--retry-failed"}),
                         fmt::format("is for an index, and the store has none; `osmdex import --store {}` makes one",
                                     m_store.folder));
        }
        return outputs;
    }

    /// Returns whether there are any.
    bool add_changeset_outputs(const Store& store, std::vector<std::unique_ptr<Output>>& outputs) const {
        const size_t others = outputs.size();
        const std::string queue = m_publish.queue();
        for (auto& publisher :
             make_publishers(m_publish.publish_options(queue.empty(), m_cluster.timeout(), patience(short_patience)))) {
            outputs.push_back(publishing_output(store, std::move(publisher), m_follow ? Revisit::due : Revisit::all));
        }
        if (outputs.size() == others) {
            refuse_typed(
                {m_publish.asks_api() ? "--osm-api" : "", "--changeset-feed", "--uploads", "--osmcha-token-file"},
                "needs --changesets or --osmcha");
        }
        if (!queue.empty()) {
            outputs.push_back(queue_output(store, queue, m_cluster.timeout()));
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
        const auto bucket = environment("ReplicationBucket");
        const std::string usual =
            bucket ? "s3://" + *bucket + "/planet/replication/minute" : Snapshot(store).state().feed_url;
        const std::string location = m_source.empty() ? usual : m_source;
        if (!m_files.empty() || (location.empty() && (m_retry_failed || m_store.changes_settings()) && !m_follow)) {
            return std::nullopt;
        }
        if (location.empty()) {
            fail<UsageError>("the imported file named no feed; give --source, or change files to apply");
        }
        return std::optional<Feed>(std::in_place, location, m_cluster.timeout(), patience(short_patience));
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

    std::vector<std::string> m_files;
    std::string m_source;
    std::optional<int64_t> m_after;
    bool m_follow = false;
    Duration m_interval = std::chrono::seconds(10);
    std::string m_listen;
    bool m_retry_failed = false;
    bool m_force = false;
    PublishArguments m_publish;
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry update_command() {
    return {"update", "Apply replication diffs to a store and its index", std::make_unique<UpdateCommand>()};
}

} // namespace osmdex
