#include "base/log.hpp"
#include "pipeline/index_sync.hpp"
#include "replication/updater.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/monitor.hpp"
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
        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        if (!m_files.empty() && (m_follow || m_after)) {
            fail<UsageError>("--follow and --after-sequence are for a feed, and cannot go with change files");
        }
        if (m_interval.count() == 0) {
            fail<UsageError>("--interval must be above zero");
        }
        const Store store(m_store.required_folder(), Access::write);
        if (m_store.changes_settings()) {
            store.write([&](Transaction& transaction) { m_store.write_settings(transaction); });
        }
        const auto outputs = make_outputs(store);
        std::optional<Feed> feed = make_feed(store);
        Follower follower(m_follow ? std::optional(m_interval) : std::nullopt);
        std::optional<Monitor> monitor;
        if (m_follow && !m_listen.empty()) {
            monitor.emplace(m_listen, store, follower);
        }

        ProgressDisplay progress;
        Updater updater(store, {read_region(Snapshot(store)), nullptr}, progress, [&] { follower.wake(); });
        const auto advance = [&] {
            try {
                feed ? updater.catch_up(*feed, m_after) : updater.apply_files(m_files);
            } catch (const Error&) {
                report(store, updater.take_counts(), /*even_if_none=*/false);
                throw;
            }
            report(store, updater.take_counts(), /*even_if_none=*/!m_follow);
        };
        follower.run(advance, outputs);
    }

private:
    /// A follower shows an outage in its health check, and tries again by itself.
    Duration patience(Duration otherwise) const {
        return std::min<Duration>({m_cluster.retry_for(), otherwise, m_follow ? std::chrono::seconds(5) : otherwise});
    }

    std::vector<std::unique_ptr<Output>> make_outputs(const Store& store) {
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
            outputs.push_back(std::make_unique<IndexSync>(store, cluster, m_cluster.bulk, m_retry_failed));
        } else if (!m_cluster.urls.empty() || !m_cluster.index.empty()) {
            log::warning("the store has no index to update; `osmdex import --store {}` makes one", m_store.folder);
        }
        return outputs;
    }

    std::optional<Feed> make_feed(const Store& store) const {
        const std::string location = m_source.empty() ? Snapshot(store).state().feed_url : m_source;
        if (!m_files.empty() || (location.empty() && m_retry_failed && !m_follow)) {
            return std::nullopt;
        }
        if (location.empty()) {
            fail<UsageError>("the imported file named no feed; give --source, or change files to apply");
        }
        return std::optional<Feed>(std::in_place, location, m_cluster.timeout(), patience(std::chrono::seconds(15)));
    }

    static void report(const Store& store, const ChangeCounts& counts, bool even_if_none) {
        if (counts.diffs == 0 && !even_if_none) {
            return;
        }
        const StoreState state = Snapshot(store).state();
        log::info("applied {} diffs: {} changes, {} known already{}; the store is at {}{}", counts.diffs,
                  counts.applied, counts.known,
                  counts.outside > 0 ? fmt::format(", {} outside the region", counts.outside) : "",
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
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry update_command() {
    return {"update", "Apply replication diffs to a store and its index", std::make_unique<UpdateCommand>()};
}

} // namespace osmdex
