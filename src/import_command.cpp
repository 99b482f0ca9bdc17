#include "base/error.hpp"
#include "base/log.hpp"
#include "history/local_history.hpp"
#include "indexer/loading/index_sync.hpp"
#include "pipeline/replaced_store.hpp"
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
        options.flag("--force", m_load.force,
                     "Replace even with under half as many documents or a shorter --keep-history");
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
        if (m_store.folder.empty() && (m_no_index == true || m_store.changes_settings())) {
            fail<UsageError>("--no-index, --region, --keep-history and --drop-output need --store");
        }
        m_store.check_dropped_outputs();
        if (m_no_index == true) {
            refuse_index_options();
        }
        if (!m_files.empty()) {
            import_files();
        } else if (!m_store.folder.empty() && m_no_index != true) {
            rebuild_index();
        } else {
            fail<UsageError>("name a file to import");
        }
    }

private:
    void refuse_index_options() const {
        refuse_typed(ClusterArguments::option_names({"--shards", "--replicas", "--resume"}),
                     "is for an index, and cannot go with --no-index");
    }

    DocumentOptions document_options(DocumentOptions defaults) {
        DocumentOptions documents = m_documents.over(std::move(defaults));
        documents.history = m_history.value_or(documents.history);
        // A history index is only deleted by a load that is told to have none.
        m_load.history = documents.history
                             ? LoadOptions::History::made
                             : (m_history ? LoadOptions::History::dropped : LoadOptions::History::unnamed);
        m_store.check_retention(documents.history);
        if (documents.history) {
            m_store.keep_history = StoreState::none;
        }
        return documents;
    }

    /// Makes the new load take the place of the one that the store has kept current, unless another name was given.
    void take_over_index(const std::optional<IndexBinding>& old) {
        m_cluster.default_to(old);
        if (old) {
            m_load.previous_load = old->load;
        }
        if (old && (m_no_index == true || m_cluster.index != old->name)) {
            log::warning("the index \"{}\" stays as it is, and no longer follows the store", old->name);
        }
    }

    /// Takes what was not given from the store that is replaced, if there is one.
    std::optional<ReplacedStore> take_over_settings() {
        if (!StoreFolder(m_store.folder, Access::read).data_file()) {
            return std::nullopt;
        }
        std::optional<ReplacedStore> old;
        try {
            old.emplace(m_store.folder);
        } catch (const std::exception& error) {
            if (!m_load.force) {
                fail("{}; to replace the store without its settings, give them all again, and add --force",
                     error.what());
            }
            log::warning("none of the old store's settings are kept: {}", error.what());
            return std::nullopt;
        }
        old->require_published(m_store.dropped_outputs);
        std::erase_if(old->outputs, [&](const auto& output) {
            return std::ranges::count(m_store.dropped_outputs, output.first) > 0;
        });
        if (!m_load.force) {
            m_store.refuse_shorter_retention(old->state.keep_history);
        }

        // Else --replace would fall on the default index, which may be another's.
        if (!m_no_index && !old->index && !typed.contains("--url") && !typed.contains("--index")) {
            m_no_index = true;
            refuse_index_options();
        }
        take_over_index(old->index);
        return old;
    }

    void import_files() {
        // All that can refuse the job does so before the reading, which can take long.
        ProgressDisplay display;
        std::optional<StoreBuilder> store;
        std::optional<ReplacedStore> old;
        if (!m_store.folder.empty()) {
            store.emplace(m_store.folder, m_load.replace);
            old = take_over_settings();
            m_load.commit = 0;
        }
        const DocumentOptions documents = document_options(old ? old->documents : DocumentOptions{});
        if (old && !m_store.keep_history) {
            m_store.keep_history = old->retention;
        }
        const IndexNames names = m_cluster.names();
        std::optional<Cluster> cluster;
        if (m_no_index != true) {
            cluster.emplace(m_cluster.cluster_options());
        }
        const auto inputs = InputFile::open_all(m_files);
        std::optional<IndexLoad> load;
        if (cluster) {
            load.emplace(*cluster, names, m_load);
        }

        const SortedInput data(inputs);
        if (documents.history) {
            data.require_unmixed();
        }
        const StoreState state = store ? store->fill(data, m_store.keep_history) : StoreState{};
        if (old) {
            if (!m_load.force) {
                old->refuse_much_smaller(state);
            }
            store->write(
                [&](Transaction& transaction) { old->hand_over(transaction, /*keeps_region=*/!m_store.region); });
        }
        const Coverage coverage =
            documents.history ? coverage_of(state_of_import(data, m_store.keep_history)) : Coverage{};
        const LoadResult result =
            load ? fill_indices({data, coverage, std::to_string(data.checksum())}, documents, *load, m_cluster.bulk)
                 : LoadResult{};
        if (store) {
            store->write(
                [&](Transaction& transaction) { remember(transaction, documents, load ? &*load : nullptr, result); });
            store->sync();
        }
        if (load) {
            load->publish();
        }
        if (store) {
            store->publish();
        }
        display.close();
        if (load) {
            load->remove_replaced();
            report(*load, result, display);
        }
        if (store) {
            log::info("the store in {} holds {} nodes, {} ways and {} relations{}", m_store.folder, state.objects[0],
                      state.objects[1], state.objects[2],
                      state.data_time > 0 ? ", as of " + format_time(state.data_time) : "");
        }
    }

    void rebuild_index() {
        const Store store(m_store.folder, Access::write);
        const Snapshot snapshot(store);
        if (!m_load.force) {
            m_store.refuse_shorter_retention(snapshot.state().keep_history);
        }
        const DocumentOptions documents = document_options(read_document_options(snapshot));
        m_load.commit = snapshot.state().commit;
        take_over_index(IndexBinding::read(snapshot));
        Cluster cluster(m_cluster.cluster_options());
        ProgressDisplay display;
        IndexLoad load(cluster, m_cluster.names(), m_load);
        const std::string identity =
            fmt::format("{} {}", store.folder().data_file()->filename().string(), snapshot.state().commit);
        const LoadResult result =
            fill_indices({snapshot, coverage_of(snapshot.state()), identity}, documents, load, m_cluster.bulk);
        // Inside the transaction, so that the store stays as it was if the aliases do.
        store.write([&](Transaction& transaction) {
            remember(transaction, documents, &load, result);
            load.publish();
        });
        display.close();
        load.remove_replaced();
        report(load, result, display);
    }

    void remember(Transaction& transaction, const DocumentOptions& documents, const IndexLoad* load,
                  const LoadResult& result) const {
        write_document_options(transaction, documents);
        m_store.write_settings(transaction);
        if (load != nullptr) {
            bind_index(transaction, *load, result);
        }
    }

    static void report(const IndexLoad& load, const LoadResult& result, const ProgressDisplay& display) {
        print_summary(result.tallies, "indexed");
        if (result.states > 0) {
            log::info("\"{}\" holds {} states", load.names().alias("history"), result.states);
        }
        log::info("\"{}\" is live at {} after {}; {} of {} keys have a field", load.names().name(),
                  load.cluster().name(), display.elapsed(), result.fields.size(),
                  std::max(result.key_counts.size(), result.fields.size()));
    }

    std::vector<std::string> m_files;
    LoadOptions m_load;
    std::optional<bool> m_no_index;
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
