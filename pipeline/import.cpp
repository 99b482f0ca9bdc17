#include "pipeline/import.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "history/local_history.hpp"
#include "indexer/loading/index_sync.hpp"
#include "pipeline/replaced_store.hpp"
#include "pipeline/update.hpp"
#include "store/builder.hpp"
#include "store/compaction.hpp"
#include "store/migration.hpp"

namespace osmdex {
namespace {

/// An index alone takes a file with an edit in the future, which then has no time.
Time time_of(const SortedInput& data) {
    return is_in_future(data.newest_edit()) ? 0 : coverage_of(state_of_import(data, std::nullopt)).until;
}

class Importer {
public:
    explicit Importer(ImportJob job) : m_job(std::move(job)) {}

    ImportResult run() {
        if (m_job.store.folder.empty() && (m_job.no_index == true || m_job.store.changes_settings())) {
            fail<UsageError>("--no-index, --region, --keep-history and --drop-output need --store");
        }
        m_job.store.check_dropped_outputs();
        if (m_job.no_index == true) {
            refuse_index_options();
        }
        if (m_job.files.empty() && (m_job.store.folder.empty() || m_job.no_index == true)) {
            fail<UsageError>("name a file to import");
        }
        if (m_job.add) {
            return add_files();
        }
        return m_job.files.empty() ? rebuild_index() : import_files();
    }

private:
    void refuse_index_options() const {
        m_job.cluster.refuse_insisted("is for an index, and cannot go with --no-index");
    }

    DocumentOptions document_options(DocumentOptions defaults) {
        DocumentOptions documents = m_job.documents.over(std::move(defaults));

        // A history index is only deleted by a load that is told to have none.
        m_job.load.replaces_history = documents.history || m_job.documents.history.has_value();
        m_job.load.has_places = documents.places;
        m_job.store.check_retention(documents.history);
        if (documents.history) {
            m_job.store.keep_history = StoreState::none;
        }
        return documents;
    }

    /// Makes the new load take the place of the one that the store has kept current, unless another name was given.
    void take_over_index(const std::optional<IndexBinding>& old) {
        m_job.cluster.default_to(old);
        if (old) {
            m_job.load.previous_load = old->load;
        }
        if (old && (m_job.no_index == true || m_job.cluster.index != old->name)) {
            log::warning("the index \"{}\" stays as it is, and no longer follows the store", old->name);
        }
    }

    /// Takes what was not given from the store that is replaced, if there is one.
    std::optional<ReplacedStore> take_over_settings(const StoreFolder& folder) {
        if (!folder.has_store()) {
            return std::nullopt;
        }
        std::optional<ReplacedStore> old;
        try {
            migrate(folder);
            old.emplace(m_job.store.folder);
        } catch (const Interrupted&) {
            throw;
        } catch (const std::exception& error) {
            if (!m_job.load.force) {
                fail("{}; to replace the store without its settings, give them all again, and add --force",
                     error.what());
            }
            log::warning("none of the old store's settings are kept: {}", error.what());
            return std::nullopt;
        }
        old->require_published(m_job.store.dropped_outputs);
        std::erase_if(old->outputs, [&](const auto& output) {
            return std::ranges::contains(m_job.store.dropped_outputs, output.first);
        });
        if (!m_job.load.force) {
            m_job.store.refuse_shorter_retention(old->state.keep_history);
        }

        // Else --replace would fall on the default index, which may be another's.
        if (!m_job.no_index && !old->index && !m_job.cluster.names_a_target()) {
            m_job.no_index = true;
            refuse_index_options();
        }
        take_over_index(old->index);
        return old;
    }

    ImportResult import_files() {
        // All that can refuse the job does so before the reading, which can take long.

        std::optional<StoreBuilder> store;
        std::optional<ReplacedStore> old;
        if (!m_job.store.folder.empty()) {
            store.emplace(m_job.store.folder, m_job.load.replace);
            old = take_over_settings(store->folder());
            m_job.load.commit = 0;
        }
        const DocumentOptions documents = document_options(old ? old->documents : DocumentOptions{});
        if (old && !m_job.store.keep_history) {
            m_job.store.keep_history = old->retention;
        }
        const IndexNames names = m_job.cluster.names();
        std::optional<Cluster> cluster;
        if (m_job.no_index != true) {
            cluster.emplace(m_job.cluster.cluster_options());
        }
        std::vector<std::string> source_names;
        std::vector<std::string> paths;
        for (const std::string& argument : m_job.files) {
            const auto [name, path] = store ? split_source_name(argument) : ForSource<std::string>{"", argument};
            source_names.push_back(name);
            paths.push_back(path);
        }
        const auto inputs = InputFile::open_all(paths);
        std::optional<IndexLoad> load;
        if (cluster) {
            load.emplace(*cluster, names, m_job.load);
        }

        const SortedInput data(inputs);
        m_job.store.find_region(shapes_in(data));
        if (documents.history) {
            data.require_unmixed();
        }
        const StoreState state = store ? store->fill(data, m_job.store.keep_history, source_names) : StoreState{};
        if (old) {
            if (!m_job.load.force) {
                old->refuse_much_smaller(state);
            }
            store->write(
                [&](Transaction& transaction) { old->hand_over(transaction, /*keeps_region=*/!m_job.store.region); });
        }
        const Coverage coverage =
            documents.history ? coverage_of(state_of_import(data, m_job.store.keep_history)) : Coverage{};
        const LoadResult result = load ? fill_indices({data, coverage, std::to_string(data.checksum()), time_of(data)},
                                                      documents, *load, m_job.cluster.bulk)
                                       : LoadResult{};
        if (store) {
            store->write(
                [&](Transaction& transaction) { remember(transaction, documents, load ? &*load : nullptr, result); });
        }
        if (load) {
            load->publish();
        }
        if (store) {
            store->publish();
        }

        ImportResult done{std::nullopt, store ? std::optional(state) : std::nullopt};
        if (load) {
            load->remove_replaced();
            done.index = {names, cluster->name(), result};
        }
        return done;
    }

    ImportResult add_files() const {
        const LoadOptions& load = m_job.load;
        if (m_job.files.empty() || m_job.store.folder.empty()) {
            fail<UsageError>("--add needs a file, and the --store to add it to");
        }
        if (load.replace || load.resume || load.shards || load.replicas) {
            fail<UsageError>("--add fills the indices that there are, so it cannot go with --replace, --resume, "
                             "--shards or --replicas");
        }
        require_remembered_settings();
        UpdateJob update;
        update.files = m_job.files;
        update.adds_files = true;
        update.force = load.force;
        update.store = m_job.store;
        update.cluster = m_job.cluster;
        run_update(std::move(update));
        return {};
    }

    void require_remembered_settings() const {
        const Store store(m_job.store.folder, Access::write);
        const Snapshot snapshot(store);
        const DocumentOptions remembered = read_document_options(snapshot);
        if (as_record(m_job.documents.over(remembered)) != as_record(remembered)) {
            fail<UsageError>(
                "--add makes documents as the store's first import did; to change that for all sources, run "
                "`osmdex import --store {} --replace` with the new options",
                m_job.store.folder);
        }
        if (const bool has_index = IndexBinding::read(snapshot).has_value(); m_job.no_index == has_index) {
            fail<UsageError>("the store has {} index, and --add cannot change that", has_index ? "an" : "no");
        }
    }

    ImportResult rebuild_index() {
        const Store store(m_job.store.folder, Access::write);
        const Snapshot snapshot(store);
        if (!m_job.load.force) {
            m_job.store.refuse_shorter_retention(snapshot.state().keep_history);
        }
        const DocumentOptions documents = document_options(read_document_options(snapshot));
        m_job.store.find_region(shapes_in(snapshot));
        m_job.load.commit = snapshot.state().commit;
        take_over_index(IndexBinding::read(snapshot));
        Cluster cluster(m_job.cluster.cluster_options());

        IndexLoad load(cluster, m_job.cluster.names(), m_job.load);
        const std::string identity =
            fmt::format("{} {}", store.folder().manifest().data.filename().string(), snapshot.state().commit);
        const LoadResult result =
            fill_indices({snapshot, coverage_of(snapshot.state()), identity, coverage_of(snapshot.state()).until},
                         documents, load, m_job.cluster.bulk);
        // Inside the transaction, so that the store stays as it was if the aliases do.
        store.write([&](Transaction& transaction) {
            remember(transaction, documents, &load, result);
            load.publish();
        });

        load.remove_replaced();
        compact_if_due(store);
        return {ImportResult::Index{load.names(), cluster.name(), result}, std::nullopt};
    }

    void remember(Transaction& transaction, const DocumentOptions& documents, const IndexLoad* load,
                  const LoadResult& result) const {
        write_document_options(transaction, documents);
        m_job.store.write_settings(transaction);
        if (load != nullptr) {
            bind_index(transaction, *load, result);
        }
    }

    ImportJob m_job;
};

} // namespace

ImportResult run_import(ImportJob job) {
    return Importer(std::move(job)).run();
}

} // namespace osmdex
