#include "base/log.hpp"
#include "base/stop.hpp"
#include "server/photon.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "store/store.hpp"

namespace osmdex {
namespace {

class ServeCommand : public Command {
public:
    void declare(Options& options) override {
        options.text("--host", "ADDRESS", m_options.host, "Listen on this address [127.0.0.1]");
        options.integer("--port", m_options.port, 0, UINT16_MAX, "Listen on this port; 0 for any that is free [2322]");
        options.list("--allow-host", "NAME", m_options.allowed_hosts.emplace(),
                     "Also answer requests for this host name, as behind a proxy; * for any");
        options.list("--cors", "ORIGIN", m_options.origins,
                     "Let pages from this origin read the answers, as in https://example.org; * for any");
        options.text("--store", "DIR", m_store, "Serve the index that this store keeps current");
        m_cluster.declare(options, "The name to search; repeat it to search several [osm]");
    }

    void run() override {
        ClusterChoices cluster = m_cluster.choices(typed);
        if (!m_store.empty()) {
            const auto binding = IndexBinding::read(Snapshot(Store(m_store, Access::read)));
            if (!binding && !cluster.names_a_target()) {
                fail("the store in {0} has no index to search; make one with `osmdex import --store {0}`", m_store);
            }
            cluster.default_to(binding);
        }
        Searcher searcher(cluster);
        searcher.data_time(); // a wrong URL or name shows now, and not at the first request

        const HttpServer server(m_options, photon_routes(searcher));
        log::info("serving on {}", server.url());
        try {
            while (true) {
                pause_for(std::chrono::hours(1));
            }
        } catch (const Interrupted&) {
            log::info("stopping");
        }
    }

private:
    HttpServer::Options m_options{.port = 2322};

    std::string m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry serve_command() {
    return {"serve", "Answer searches over HTTP, as Photon does", std::make_unique<ServeCommand>()};
}

} // namespace osmdex
