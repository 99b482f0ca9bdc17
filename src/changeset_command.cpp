#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "changesets/worker.hpp"
#include "output/page.hpp"
#include "replication/follower.hpp"
#include "src/commands.hpp"
#include "src/publish_arguments.hpp"
#include "src/store_arguments.hpp"
#include "store/indexes.hpp"

#include <sstream>

namespace osmdex {
namespace {

/// `ID` or `FIRST-LAST`.
std::pair<uint32_t, uint32_t> parse_id_range(const std::string& word) {
    const auto ends = split(word, '-');
    const int64_t first = Options::to_integer(std::string(ends.size() > 2 ? word : ends.front()), 1, UINT32_MAX);
    return {first, Options::to_integer(std::string(ends.back()), first, UINT32_MAX)};
}

std::vector<uint32_t> changesets_of_diff(const Snapshot& snapshot, int64_t sequence) {
    const auto commit = find_sequence(snapshot, sequence);
    if (!commit) {
        fail("the store never applied diff {}, or has pruned it; `osmdex status` shows where it stands", sequence);
    }
    if (commit->changesets.empty() && !commit->touched.empty()) {
        fail("diff {} has no changeset ids, as in Geofabrik's public diffs", sequence);
    }
    return commit->changesets;
}

class ChangesetCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("ID", "", m_ids, "Changesets, ranges such as 100-200, or - for ids on standard input");
        options.integer("--sequence", m_sequence, 0, 999'999'999, "The changesets of this diff");
        options.choice<std::optional<Format>>(
            "--format", m_format, {{"json", Format::json}, {"adiff", Format::adiff}, {"html", Format::html}},
            "Print in this format [json, unless they are published]");
        options.flag("--drain", m_drain, "With --queue, exit once the queue is empty");
        options.duration("--timeout", m_timeout, "Give up one request after this long [2m]");
        options.duration("--retry-for", m_patience, "Keep trying a failing request for this long [15s]");
        m_store.declare(options, "The store to read; `osmdex update` may be running on it");
        m_publish.declare(options, "Work on the sequences in this redis:// queue");
    }

    void run() override {
        PublishOptions options = m_publish.publish_options(/*with_service_variables=*/!m_format);
        options.timeout = m_timeout;
        options.patience = m_patience;
        const bool publishes = !options.destination.empty() || !options.osmcha_url.empty();
        if (m_ids.empty() && !m_sequence) {
            if (m_publish.queue().empty() || !publishes) {
                fail<UsageError>(
                    "name changesets or a --sequence; or, for a worker, --queue with --changesets or --osmcha");
            }
            refuse_typed({"--format"}, "is for printing, which a worker does not do");
            return work(options);
        }
        if (m_drain) {
            fail<UsageError>("--drain is for a worker, which takes no changesets or --sequence");
        }
        refuse_typed({"--queue"}, "is for a worker, which takes no changesets or --sequence");
        if (!publishes) {
            refuse_typed({"--uploads", "--osmcha-token-file"}, "needs --changesets or --osmcha");
        }
        if (publishes && m_format) {
            fail<UsageError>("--format is for printing; publishing writes both ID.json and ID.adiff");
        }
        const Store store(m_store.required_folder(), Access::read);
        const Snapshot snapshot(store);
        const std::vector<uint32_t> ids = chosen_changesets(snapshot);
        publishes ? publish(snapshot, ids, options) : print(snapshot, ids, options);
        report_gaps(snapshot.state().covered_from);
    }

private:
    enum class Format { json, adiff, html };

    std::vector<uint32_t> chosen_changesets(const Snapshot& snapshot) {
        std::vector<uint32_t> ids;
        ObjectCache cache(snapshot);
        // Returns how many of them are pruned.
        const auto take = [&](const std::vector<uint32_t>& candidates) {
            uint64_t pruned = 0;
            for (const uint32_t id : candidates) {
                ObjectFinder finder(cache);
                const Holding holding = holding_of(snapshot, finder, id);
                pruned += holding == Holding::pruned ? 1 : 0;
                if (holding == Holding::edits) {
                    ids.push_back(id);
                }
            }
            return pruned;
        };
        if (m_sequence) {
            if (const uint64_t pruned = take(changesets_of_diff(snapshot, *m_sequence)); pruned > 0) {
                m_gaps.push_back(fmt::format("has pruned {} changesets of diff {}", pruned, *m_sequence));
            }
        }
        std::vector<std::string> missing;
        std::vector<std::string> gone;
        for (const std::string& argument : m_ids) {
            std::istringstream words(argument == "-" ? read_text_file("/dev/stdin") : argument);
            for (std::string word; words >> word;) {
                const auto [first, last] = parse_id_range(word);
                const size_t known = ids.size();
                const uint64_t pruned = take(list_changesets(snapshot, first, last));
                if (ids.size() == known) {
                    (pruned > 0 ? gone : missing).push_back(word);
                } else if (pruned > 0) {
                    log::warning("skipped {} changesets in {} that the store has pruned; their files stay as they are",
                                 pruned, word);
                }
            }
        }
        if (!missing.empty()) {
            m_gaps.push_back(fmt::format("has no edits of changeset {}", fmt::join(missing, ", ")));
        }
        if (!gone.empty()) {
            m_gaps.push_back(fmt::format("has pruned changeset {}", fmt::join(gone, ", ")));
        }
        sort_unique(ids);
        return ids;
    }

    void report_gaps(Time covered_from) const {
        if (!m_gaps.empty()) {
            fail("the store {}{}", fmt::join(m_gaps, ", and "),
                 covered_from > 0 ? fmt::format("; it covers the time from {}, and a history file would cover all",
                                                format_time(covered_from))
                                  : "");
        }
    }

    static void publish(const Snapshot& snapshot, std::span<const uint32_t> ids, PublishOptions options) {
        constexpr size_t ids_per_batch = 5000;
        options.durability = Durability::cached; // no cursor moves on the strength of these files
        std::string undone;
        for (const auto& publisher : make_publishers(options)) {
            Waiting waiting;
            for (size_t start = 0; start < ids.size(); start += ids_per_batch) {
                publisher->publish(snapshot, ids.subspan(start, std::min(ids_per_batch, ids.size() - start)), {},
                                   waiting);
                undone = publisher->delay.empty() ? undone : publisher->delay;
            }
            publisher->report(waiting);
            if (const std::string reason = publisher->why_undone(waiting); !reason.empty()) {
                undone = reason;
            }
        }
        if (!undone.empty()) {
            fail("{}; run this again later", undone);
        }
    }

    void print(const Snapshot& snapshot, std::span<const uint32_t> ids, const PublishOptions& options) const {
        const Format format = m_format.value_or(Format::json);
        if (format != Format::json && ids.size() > 1) {
            fail<UsageError>("that is {} changesets, and this format holds one; use --changesets DIR for many",
                             ids.size());
        }
        std::string failure;
        const InfoById infos = Reporter(options).fetch(snapshot, ids, failure);
        ObjectCache cache(snapshot);
        for (const uint32_t id : ids) {
            Reporter::with_report(
                snapshot, cache, id, infos.contains(id) ? &infos.at(id) : nullptr, [&](const ChangesetReport& report) {
                    Text text;
                    (format == Format::adiff ? write_augmented_diff : write_real_changeset)(report, text);
                    text << (format == Format::json ? "\n" : "");
                    write_file("-", format == Format::html
                                        ? changeset_page(fmt::format("Changeset {}", id), text.view())
                                        : text.str());
                });
        }
        if (!failure.empty()) {
            fail("{}; the output has only what the edits tell, as with --osm-api none", failure);
        }
    }

    void work(const PublishOptions& options) const {
        Worker worker(m_store.required_folder(), m_publish.queue(), options);
        Follower(m_drain ? std::nullopt : std::optional<Duration>(std::chrono::seconds(1)))
            .run("worker", [&] { worker.work(m_drain ? Revisit::all : Revisit::due); }, {});
        if (m_drain) {
            worker.report();
        }
    }

    std::vector<std::string> m_ids;
    std::optional<int64_t> m_sequence;
    std::optional<Format> m_format;
    bool m_drain = false;
    Duration m_timeout = PublishOptions().timeout;
    Duration m_patience = PublishOptions().patience;
    StoreArguments m_store;
    PublishArguments m_publish;
    std::vector<std::string> m_gaps; ///< each completes "the store ..."
};

} // namespace

CommandEntry changeset_command() {
    return {"changeset", "Print or publish the before and after of changesets", std::make_unique<ChangesetCommand>()};
}

} // namespace osmdex
