#include "base/log.hpp"
#include "pipeline/import.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"
#include "src/store_arguments.hpp"

namespace osmdex {
namespace {

class ImportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_job.files,
                     "OSM files (PBF, XML, JSON, o5m, OPL), http(s) URLs, or - for standard input; "
                     "with none, the index is rebuilt from --store");
        options.flag("--add", m_job.add,
                     "Add the files to the live --store and its index, as further sources; NAME=FILE names one");
        options.flag("--replace", m_job.load.replace,
                     "Replace an index or store that exists, once the new one is complete");
        options.flag("--force", m_job.load.force,
                     "Replace even with under half as many documents or a shorter --keep-history; with --add, take a "
                     "doubtful file");
        options.flag("--resume", m_job.load.resume, "Continue an import of the same files that was interrupted");
        options.integer("--shards", m_job.load.shards, 1, 1024, "Shards for each index [by the size of the input]");
        options.integer("--replicas", m_job.load.replicas, 0, 1024,
                        "Replicas of each shard [1 if there is a second node]");
        declare_document_options(options, m_job.documents);
        options.flag("--history", m_job.documents.history,
                     "Also index every state of every object, for `osmdex stats`");
        options.flag("--no-places", m_job.documents.no_places, "Make no index of places, which `osmdex search` needs");
        m_store.declare(options, "Also fill a store here, so that `osmdex update` can follow the map");
        options.flag("--no-index", m_job.no_index, "Make the store alone");
        m_store.declare_settings(options);
        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        require_typed("--add", m_job.add);
        m_job.store = m_store;
        m_job.cluster = m_cluster.choices(typed, {"--shards", "--replicas", "--resume"});
        ProgressDisplay display;
        const ImportResult result = run_import(m_job);
        display.close();
        if (result.index) {
            report(*result.index, display.elapsed());
        }
        if (const auto& state = result.new_store) {
            log::info("the store in {} holds {} nodes, {} ways and {} relations{}", m_store.folder, state->objects[0],
                      state->objects[1], state->objects[2],
                      state->data_time > 0 ? ", as of " + format_time(state->data_time) : "");
            if (state->sources.size() > 1) {
                log::info("its sources are {}", state->sources.names_of(state->sources.numbers()));
            }
        }
    }

private:
    static void report(const ImportResult::Index& index, const std::string& elapsed) {
        const LoadResult& loaded = index.loaded;
        print_summary(loaded.tallies, "indexed");
        if (loaded.places > 0) {
            log::info("\"{}\" holds {} places", index.names.alias(places_suffix), loaded.places);
        }
        if (loaded.states > 0) {
            log::info("\"{}\" holds {} states", index.names.alias("history"), loaded.states);
        }
        log::info("\"{}\" is live at {} after {}; {} of {} keys have a field", index.names.name(), index.cluster,
                  elapsed, loaded.fields.size(), std::max(loaded.key_counts.size(), loaded.fields.size()));
    }

    ImportJob m_job;
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry import_command() {
    return {"import", "Load OSM files into a cluster and a store", std::make_unique<ImportCommand>()};
}

} // namespace osmdex
