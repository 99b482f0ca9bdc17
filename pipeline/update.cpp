#include "pipeline/update.hpp"

#include "base/log.hpp"
#include "changesets/outputs.hpp"
#include "indexer/loading/index_sync.hpp"
#include "replication/source_changes.hpp"
#include "replication/updater.hpp"
#include "store/compaction.hpp"

namespace osmdex {
namespace {

class UpdateRun {
public:
    explicit UpdateRun(UpdateJob job) : m_job(std::move(job)) {}

    void run(const UpdateWatcher& watcher) {
        refuse_contradictions();
        m_job.store.check_dropped_outputs();
        const Store store(m_job.store.folder, Access::write);
        m_job.store.check_retention(m_job.store.keep_history && read_document_options(Snapshot(store)).history);
        if (!m_job.force) {
            m_job.store.refuse_shorter_retention(Snapshot(store).state().keep_history);
        }
        auto outputs = index_outputs(store);
        const bool changes_sources = read_files(store) || !m_job.dropped_sources.empty();
        m_job.store.find_region([&](ObjectId object) {
            const Shape in_extract = m_extracts.empty() ? Shape() : shapes_in(*m_extracts[0].value)(object);
            return in_extract.empty() ? shapes_in(Snapshot(store))(object) : in_extract;
        });
        if (m_job.store.changes_settings() && !changes_sources) {
            store.write([&](Transaction& transaction) { m_job.store.write_settings(transaction); });
        }
        std::optional<FollowedFeeds> feeds;
        if (m_job.files.empty() && !changes_sources) {
            feeds.emplace(store, m_job.feeds,
                          FollowedFeeds::Options{m_job.cluster.options.timeout, patience(short_patience), m_job.force});
            check_feeds(store, *feeds);
        }
        compact_if_due(store);
        const bool publishes = add_changeset_outputs(store, outputs);
        Follower follower(m_job.interval);
        const auto watching = watcher ? watcher(store, follower) : nullptr;

        Updater updater(store, {read_region(Snapshot(store)), publishes ? require_changeset_ids : nullptr},
                        [&] { follower.wake(); });
        std::vector<Follower::Input> inputs;
        const auto add_input = [&](const std::string& task, const std::string& url,
                                   const std::function<void()>& apply) {
            inputs.push_back({task, [this, &store, &updater, url, apply] {
                                  try {
                                      apply();
                                  } catch (const Error&) {
                                      report(store, url, updater.take_counts(url), /*even_if_none=*/false);
                                      throw;
                                  }
                                  report(store, url, updater.take_counts(url), /*even_if_none=*/!follows());
                              }});
        };
        if (changes_sources) {
            inputs.push_back({"feed", [&] { change_sources(store); }});
        } else if (!feeds) {
            add_input("feed", "", [&] { updater.apply_files(m_change_files); });
        }
        for (size_t feed = 0; feeds && feed < feeds->size(); ++feed) {
            add_input(feeds->task_name(feed), feeds->url(feed), [&, feed] { feeds->catch_up(feed, updater); });
        }
        follower.run(inputs, outputs);
    }

private:
    /// For services whose outage costs nothing but time, as the next run catches up.
    static constexpr std::chrono::seconds short_patience{15};

    bool follows() const { return m_job.interval.has_value(); }

    void refuse_contradictions() const {
        const bool has_feed_options = follows() || !m_job.feeds.after_sequences.empty();
        if (!m_job.files.empty() && has_feed_options) {
            fail<UsageError>("--follow and --after-sequence are for a feed, and cannot go with files");
        }
        if (!m_job.dropped_sources.empty() && (has_feed_options || !m_job.files.empty())) {
            fail<UsageError>("--drop-source needs a run of its own, without files, --follow or --after-sequence");
        }
        if (!m_job.files.empty() && !m_job.queue.empty()) {
            fail<UsageError>("the queue holds sequence numbers, which files lack; use --source, or --changesets");
        }
        if (m_job.interval == Duration()) {
            fail<UsageError>("--interval must be above zero");
        }
    }

    void check_feeds(const Store& store, const FollowedFeeds& feeds) const {
        const Snapshot snapshot(store);
        const auto is_behind = [&](const auto& cursor) { return cursor.second < snapshot.state().commit; };
        const bool has_other_work = m_job.retry_failed || m_job.store.changes_settings() ||
                                    !m_job.feeds.locations.empty() ||
                                    std::ranges::any_of(read_cursors(snapshot), is_behind);
        if (feeds.size() == 0 && (follows() || !m_job.feeds.after_sequences.empty() || !has_other_work)) {
            fail<UsageError>("the store follows no feed, as no imported file named one; give --source, change files, "
                             "or a newer extract");
        }
        if (feeds.size() > 1 && !m_job.queue.empty()) {
            fail<UsageError>("the queue holds the sequence numbers of one feed, and this store follows several; use "
                             "--changesets or --osmcha in this run instead");
        }
    }

    /// Returns whether the files are extracts. The first one tells; change files are opened only when their turn comes.
    bool read_files(const Store& store) {
        const Sources sources = Snapshot(store).state().sources;
        for (const std::string& argument : m_job.files) {
            const auto [name, path] = split_source_name(argument);
            const SourceNumbers named =
                name.empty() || m_job.adds_files ? SourceNumbers() : SourceNumbers{sources.named(name).number};
            if (!m_change_files.empty()) {
                m_change_files.push_back({[path] { return InputFile::open(path); }, path, named});
                continue;
            }
            const auto opened = std::make_shared<std::vector<InputFile>>(InputFile::open_all({path}));
            const bool is_extract = m_job.adds_files || is_data_file(opened->front());
            if (!is_extract && !m_extracts.empty()) {
                fail<UsageError>("{} is a change file, and cannot go in one run with an extract", opened->front().name);
            }
            if (is_extract) {
                m_extracts.push_back({name, std::make_unique<SortedInput>(*opened)});
            } else {
                m_change_files.push_back({[opened] { return std::move(opened->front()); }, path, named});
            }
        }
        return !m_extracts.empty();
    }

    void change_sources(const Store& store) const {
        std::vector<std::string> report;
        store.write([&](Transaction& transaction) {
            m_job.store.write_settings(transaction);
            SourceChanges changes(store, transaction, m_job.force);
            for (const auto& [name, file] : m_extracts) {
                if (!file->has_history() && read_document_options(transaction).history) {
                    fail<Refusal>(
                        "the store keeps a history index, and {} holds only one moment; give a history file, or "
                        "import all the files with --replace",
                        file->files()[0].name);
                }
                m_job.adds_files ? changes.add(*file, name) : changes.refresh(*file, name);
            }
            for (const std::string& name : m_job.dropped_sources) {
                changes.drop(name);
            }
            report = changes.report();
        });
        for (const std::string& line : report) {
            log::info("{}", line);
        }
        compact_if_due(store);
    }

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
            if (!m_job.adds_files && !std::ranges::contains(outputs, name, &Output::name)) {
                log::warning(
                    "this run has no --{0}, so the store keeps history for it; if it is over, give --drop-output {0}",
                    name);
            }
        }
        return outputs.size() > others;
    }

    /// `feed` is empty for change files.
    static void report(const Store& store, const std::string& feed, const ChangeCounts& counts, bool even_if_none) {
        if (counts.diffs == 0 && !even_if_none) {
            return;
        }
        const StoreState state = Snapshot(store).state();
        const SourceNumbers fed = feed.empty() ? SourceNumbers() : state.sources.following(feed);
        const Source* source = fed.empty() ? nullptr : &state.sources.numbered(fed[0]);
        const Time time = source != nullptr ? source->time : state.data_time;
        const auto if_any = [](uint64_t count, std::string_view what) {
            return count > 0 ? fmt::format(", {} {}", count, what) : "";
        };
        log::info("{}applied {} diffs: {} changes, {} known already{}{}{}; {} {}{}",
                  state.sources.size() > 1 && source != nullptr ? state.sources.names_of(fed) + ": " : "", counts.diffs,
                  counts.applied, counts.known, if_any(counts.outside, "outside the region"),
                  if_any(counts.held, "deletions of what another source still holds"),
                  if_any(counts.redated, "with an impossible time corrected"),
                  source != nullptr && state.sources.size() > 1 ? "now at" : "the store is at",
                  source != nullptr ? fmt::format("sequence {}", source->sequence)
                                    : fmt::format("commit {}", state.commit),
                  time > 0 ? ", " + format_time(time) : "");
    }

    UpdateJob m_job;
    std::vector<ChangeFile> m_change_files;
    std::vector<ForSource<std::unique_ptr<SortedInput>>> m_extracts;
};

} // namespace

void run_update(UpdateJob job, const UpdateWatcher& watcher) {
    UpdateRun(std::move(job)).run(watcher);
}

} // namespace osmdex
