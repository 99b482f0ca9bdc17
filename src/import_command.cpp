#include "base/error.hpp"
#include "base/log.hpp"
#include "io/sorted_input.hpp"
#include "pipeline/import.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"

namespace osmdex {
namespace {

class ImportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_files, "OSM files (PBF, XML, o5m, OPL), http(s) URLs, or - for standard input");
        options.flag("--replace", m_load.replace, "Replace an index of the same name, once the new one is complete");
        options.flag("--force", m_load.force, "Replace it even with under half as many documents");
        options.integer("--shards", m_load.shards, 1, 1024, "Shards for each index [by the size of the input]");
        options.integer("--replicas", m_load.replicas, 0, 1024, "Replicas of each shard [1 if there is a second node]");
        m_documents.declare(options);
        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        if (m_files.empty()) {
            fail<UsageError>("name a file to import");
        }
        const DocumentOptions documents = m_documents.document_options();
        const IndexNames names = m_cluster.names();
        Cluster cluster(m_cluster.cluster_options());
        ProgressDisplay progress;
        // Both are checked before the reading, which can take long.
        const auto inputs = InputFile::open_all(m_files);
        IndexLoad load(cluster, names, m_load);

        const SortedInput data(inputs, progress);
        const LoadResult result = fill_indices(data, documents, load, m_cluster.bulk, progress);
        load.publish();
        progress.close();
        print_summary(result.tallies, "indexed");
        log::info("\"{}\" is live at {} after {}; {} of {} keys have a field", names.name(), cluster.name(),
                  progress.elapsed(), result.fields.size(), std::max(result.key_counts.size(), result.fields.size()));
    }

private:
    std::vector<std::string> m_files;
    LoadOptions m_load;
    DocumentArguments m_documents;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry import_command() {
    return {"import", "Load OSM files into a cluster", std::make_unique<ImportCommand>()};
}

} // namespace osmdex
