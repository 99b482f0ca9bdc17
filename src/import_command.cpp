#include "base/error.hpp"
#include "base/log.hpp"
#include "history/local_history.hpp"
#include "pipeline/index_sync.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/document_arguments.hpp"
#include "src/report.hpp"
#include "src/store_arguments.hpp"
#include "store/builder.hpp"

namespace osmdex {
namespace {

class ImportCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("FILE", "", m_files,
                     "OSM files (PBF, XML, o5m, OPL), http(s) URLs, or - for standard input; "
                     "with none, the index is rebuilt from --store");
        options.flag("--replace", m_load.replace,
                     "Replace an index or store that exists, once the new one is complete");
        options.flag("--force", m_load.force, "Replace an index even with under half as many documents");
        options.flag("--resume", m_load.resume, "Continue an import of the same files that was interrupted");
        options.integer("--shards", m_load.shards, 1, 1024, "Shards for each index [by the size of the input]");
        options.integer("--replicas", m_load.replicas, 0, 1024, "Replicas of each shard [1 if there is a second node]");
        m_documents.declare(options);
        options.flag("--history", m_history, "Also index every state of every object, for `osmdex stats`");
        m_store.declare(options, "Also fill a store here, so that `osmdex update` can follow the map");
        options.flag("--no-index", m_no_index, "Make the store alone");
        m_store.declare_settings(options);
        m_cluster.declare(options);
        m_cluster.declare_bulk(options);
    }

    void run() override {
        if (m_store.folder.empty() && (m_no_index || m_store.changes_settings())) {
            fail<UsageError>("--no-index, --region and --keep-history need --store");
        }
        if (!m_files.empty()) {
            import_files();
        } else if (!m_store.folder.empty() && !m_no_index) {
            rebuild_index();
        } else {
            fail<UsageError>("name a file to import");
        }
    }

private:
    DocumentOptions document_options(DocumentOptions defaults) {
        DocumentOptions documents = m_documents.over(std::move(defaults));
        documents.history = m_history.value_or(documents.history);
        m_store.check_retention(documents.history);
        if (documents.history) {
            m_store.keep_history = StoreState::none;
        }
        return documents;
    }

    void import_files() {
        if (!m_store.folder.empty() && m_load.replace && !m_no_index) {
            m_cluster.default_to(binding_of_old_store());
        }
        const DocumentOptions documents = document_options({});
        const IndexNames names = m_cluster.names();
        Cluster cluster(m_cluster.cluster_options());
        ProgressDisplay progress;
        // All that can refuse the job does so before the reading, which can take long.
        const auto inputs = InputFile::open_all(m_files);
        std::optional<StoreBuilder> store;
        if (!m_store.folder.empty()) {
            store.emplace(m_store.folder, m_load.replace);
        }
        std::optional<IndexLoad> load;
        if (!m_no_index) {
            load.emplace(cluster, names, m_load);
        }

        const SortedInput data(inputs, progress);
        const StoreState state = store ? store->fill(data, m_store.keep_history, progress) : StoreState{};
        const LoadResult result = load ? fill_indices({data, coverage_of(state_of_import(data, m_store.keep_history)),
                                                       std::to_string(data.checksum())},
                                                      documents, *load, m_cluster.bulk, progress)
                                       : LoadResult{};
        if (store) {
            store->finish(
                [&](Transaction& transaction) { remember(transaction, documents, load ? &*load : nullptr, result); });
        }
        if (load) {
            load->publish();
        }
        if (store) {
            store->publish();
        }
        progress.close();
        if (load) {
            report(*load, result, progress);
        }
        if (store) {
            log::info("the store in {} holds {} nodes, {} ways and {} relations{}", m_store.folder, state.objects[0],
                      state.objects[1], state.objects[2],
                      state.data_time > 0 ? ", as of " + format_time(state.data_time) : "");
        }
    }

    /// Else --replace would fall on the default index, which may be another's.
    std::optional<IndexBinding> binding_of_old_store() const {
        if (!StoreFolder(m_store.folder, Access::read).data_file() ||
            (!m_cluster.urls.empty() && !m_cluster.index.empty())) {
            return std::nullopt;
        }
        const Store store(m_store.folder, Access::read);
        return IndexBinding::read(Snapshot(store));
    }

    void rebuild_index() {
        const Store store(m_store.folder, Access::write);
        const Snapshot snapshot(store);
        const DocumentOptions documents = document_options(read_document_options(snapshot));
        m_cluster.default_to(IndexBinding::read(snapshot));
        Cluster cluster(m_cluster.cluster_options());
        ProgressDisplay progress;
        IndexLoad load(cluster, m_cluster.names(), m_load);
        const std::string identity =
            fmt::format("{} {}", store.folder().data_file()->filename().string(), snapshot.state().commit);
        const LoadResult result = fill_indices({snapshot, coverage_of(snapshot.state()), identity}, documents, load,
                                               m_cluster.bulk, progress);
        // Inside the transaction, so that the store stays as it was if the aliases do.
        store.write([&](Transaction& transaction) {
            remember(transaction, documents, &load, result);
            load.publish();
        });
        progress.close();
        report(load, result, progress);
    }

    void remember(Transaction& transaction, const DocumentOptions& documents, const IndexLoad* load,
                  const LoadResult& result) const {
        write_document_options(transaction, documents);
        m_store.write_settings(transaction);
        if (load != nullptr) {
            bind_index(transaction, *load, result);
        }
    }

    static void report(const IndexLoad& load, const LoadResult& result, const ProgressDisplay& progress) {
        print_summary(result.tallies, "indexed");
        if (result.states > 0) {
            log::info("\"{}\" holds {} states", load.names().alias("history"), result.states);
        }
        log::info("\"{}\" is live at {} after {}; {} of {} keys have a field", load.names().name(),
                  load.cluster().name(), progress.elapsed(), result.fields.size(),
                  std::max(result.key_counts.size(), result.fields.size()));
    }

    std::vector<std::string> m_files;
    LoadOptions m_load;
    bool m_no_index = false;
    std::optional<bool> m_history;
    DocumentArguments m_documents;
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry import_command() {
    return {"import", "Load OSM files into a cluster and a store", std::make_unique<ImportCommand>()};
}

} // namespace osmdex
