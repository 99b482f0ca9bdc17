#include "base/log.hpp"
#include "base/strings.hpp"
#include "pipeline/update.hpp"
#include "server/monitor.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/publish_arguments.hpp"
#include "src/report.hpp"
#include "src/store_arguments.hpp"
#include <ranges>

namespace osmdex {
namespace {

/// `address` is `[HOST:]PORT`; the host is loopback unless given.
std::shared_ptr<HttpServer> start_monitor(const std::string& address, const Store& store, const Follower& follower) {
    const size_t colon = address.rfind(':');
    std::string host = colon == std::string::npos || colon == 0 ? "127.0.0.1" : address.substr(0, colon);
    std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
    const auto port = static_cast<int>(Options::to_integer(address.substr(colon + 1), 1, UINT16_MAX));
    auto server = std::make_shared<HttpServer>(HttpServer::Options{host, port}, monitor_routes(store, follower));
    log::info("serving /metrics and /health on {}:{}", host, port);
    return server;
}

class UpdateCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_job.files,
                     "In place of a feed: change files (.osc, .osc.gz, .o5c) to apply in this order, or a newer "
                     "extract of a source; NAME=FILE says which source");
        options.list("--source", "[NAME=]URL|DIR", m_sources,
                     "A feed: an http(s) or s3:// URL, or a folder; may be repeated [the last ones used]");
        options.list("--after-sequence", "[NAME=]N", m_after_sequences,
                     "Go on after this diff [found by number or by time]");
        options.list("--drop-source", "NAME", m_job.dropped_sources,
                     "Take this source's region out of the store and the index");
        options.flag("--follow", m_follow, "Keep running, and ride out outages");
        options.duration("--interval", m_interval, "How often --follow looks at the feed [10s]");
        options.text("--listen", "[HOST:]PORT", m_listen, "With --follow, serve /metrics and /health [on loopback]");
        options.flag("--retry-failed", m_job.retry_failed, "Send the documents that the server rejected once more");
        m_store.declare(options, "The store that `osmdex import --store` made");
        m_store.declare_settings(options);
        options.flag(
            "--force", m_job.force,
            "Allow a shorter --keep-history, an older or much smaller extract, or a named feed that lies elsewhere");
        m_publish.declare(options, "Add each sequence to this redis:// queue, for `osmdex changeset` workers");

        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        m_store.required_folder();
        m_job.store = m_store;
        m_job.cluster = m_cluster.choices(typed, {"--retry-failed"});
        m_job.interval = m_follow ? std::optional(m_interval) : std::nullopt;
        m_job.queue = m_publish.queue();
        m_job.publish = m_publish.publish_options(/*with_service_variables=*/m_job.queue.empty());
        if (const auto bucket = environment("ReplicationBucket"); bucket && m_sources.empty()) {
            m_sources.push_back("s3://" + *bucket + "/planet/replication/minute");
        }
        std::erase(m_sources, "");
        m_job.feeds.locations.append_range(m_sources | std::views::transform(split_source_name));
        m_job.feeds.after_sequences.append_range(m_after_sequences | std::views::transform(parse_sequence));
        require_typed("--drop-source", !m_job.dropped_sources.empty());
        refuse_idle_options();
        const ProgressDisplay display;
        run_update(m_job, [&](const Store& store, const Follower& follower) {
            return m_follow && !m_listen.empty() ? start_monitor(m_listen, store, follower) : nullptr;
        });
    }

private:
    void refuse_idle_options() const {
        if (!m_follow) {
            refuse_typed({"--listen", "--interval"}, "needs --follow");
        }
        if (!m_job.files.empty() || !m_job.dropped_sources.empty()) {
            refuse_typed({"--source"}, "names a feed, and cannot go with files or --drop-source");
        }
        if (m_job.publish.destination.empty() && m_job.publish.osmcha_url.empty()) {
            constexpr auto reason = "needs --changesets or --osmcha";
            refuse_typed({"--changeset-feed", "--uploads", "--osmcha-token-file"}, reason);
            if (!m_job.publish.osm_api.empty()) {
                refuse_typed({"--osm-api"}, reason);
            }
        }
    }

    UpdateJob m_job;
    std::vector<std::string> m_sources;
    std::vector<std::string> m_after_sequences;
    bool m_follow = false;
    Duration m_interval = std::chrono::seconds(10);
    std::string m_listen;
    PublishArguments m_publish;
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry update_command() {
    return {"update", "Apply replication diffs or a newer extract to a store and its index",
            std::make_unique<UpdateCommand>()};
}

} // namespace osmdex
