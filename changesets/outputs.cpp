#include "changesets/outputs.hpp"

#include "base/log.hpp"
#include "changesets/sequence_queue.hpp"
#include "store/changes.hpp"

namespace osmdex {
namespace {

std::string waiting_prefix(const std::string& output) {
    return "waiting/" + output + "/";
}

/// The cursor that holds back pruning for what an output has passed but not finished.
std::string waiting_cursor(const std::string& output) {
    return output + "-waiting";
}

std::optional<uint32_t> before_earliest(const Waiting& waiting, std::optional<uint32_t> earliest = std::nullopt) {
    for (const auto& [id, wait] : waiting) {
        earliest = std::min(earliest.value_or(UINT32_MAX), std::max(wait.first_commit, 1U) - 1);
    }
    return earliest;
}

void start_cursor(const Store& store, const std::string& name) {
    if (const Snapshot snapshot(store); !read_cursors(snapshot).contains(name)) {
        store.write([&](Transaction& transaction) { write_cursor(transaction, name, snapshot.state().commit); });
    }
}

class PublishingOutput : public Output {
public:
    PublishingOutput(const Store& store, std::unique_ptr<Publisher> publisher, Revisit revisit)
        : m_store(store), m_publisher(std::move(publisher)), m_revisit(revisit) {
        start_cursor(store, m_publisher->name());
    }

    std::string name() const override { return m_publisher->name(); }

    void catch_up() override {
        for (bool more = true; more;) {
            const Snapshot snapshot(m_store);
            const auto span = CommitSpan::following(snapshot, read_cursors(snapshot).at(name()));
            const Waiting before = read_waiting(snapshot, name());
            const auto revisited = ids_to_revisit(before, std::exchange(m_revisit, Revisit::due));
            if (!span && revisited.empty()) {
                break;
            }
            Waiting waiting = before;
            m_publisher->publish(snapshot, span ? span->changesets : std::vector<uint32_t>(), revisited, waiting);
            m_store.write([&](Transaction& transaction) {
                for_each_change(before, waiting, [&](uint32_t id, const Json& value) {
                    write_record(transaction, waiting_prefix(name()) + std::to_string(id), value);
                });
                write_cursor(transaction, waiting_cursor(name()), before_earliest(waiting));
                if (span) {
                    write_cursor(transaction, name(), span->last);
                }
            });
            more = span && span->last < snapshot.state().commit;
        }
    }

    std::string delay() const override { return m_publisher->delay; }

    void finish() override { m_publisher->report(read_waiting(Snapshot(m_store), name())); }

private:
    const Store& m_store;
    std::unique_ptr<Publisher> m_publisher;
    Revisit m_revisit;
};

class QueueOutput : public Output {
public:
    QueueOutput(const Store& store, const std::string& url, Duration timeout) : m_store(store), m_queue(url, timeout) {
        start_cursor(store, "queue");
    }

    std::string name() const override { return "queue"; }

    void catch_up() override {
        const Snapshot snapshot(m_store);
        const auto cursors = read_cursors(snapshot);
        std::vector<int64_t> sequences;
        for (auto commit = Commit::read_from(snapshot, cursors.at(name()) + 1); commit;
             commit = Commit::read_from(snapshot, commit->number + 1)) {
            if (commit->sequence != StoreState::none) {
                sequences.push_back(commit->sequence);
            }
        }
        m_queue.add(sequences);
        m_added += sequences.size();

        // In this order, since a worker notes what must wait before it gives up its sequence.
        std::optional<uint32_t> needed;
        if (const auto lowest = m_queue.lowest_unfinished()) {
            const auto commit = find_sequence(snapshot, *lowest);
            needed = commit ? commit->number - 1 : 0;
        }
        for (const char* publisher : publisher_names) {
            needed = before_earliest(m_queue.read_waiting(publisher), needed);
        }
        const auto held = cursors.find(waiting_cursor(name()));
        if (cursors.at(name()) != snapshot.state().commit ||
            needed != (held == cursors.end() ? std::nullopt : std::optional(held->second))) {
            m_store.write([&](Transaction& transaction) {
                write_cursor(transaction, waiting_cursor(name()), needed);
                write_cursor(transaction, name(), snapshot.state().commit);
            });
        }
    }

    void finish() override { log::info("queue: added {} sequences", m_added); }

private:
    const Store& m_store;
    SequenceQueue m_queue;
    uint64_t m_added = 0;
};

} // namespace

std::unique_ptr<Output> publishing_output(const Store& store, std::unique_ptr<Publisher> publisher, Revisit revisit) {
    return std::make_unique<PublishingOutput>(store, std::move(publisher), revisit);
}

std::unique_ptr<Output> queue_output(const Store& store, const std::string& url, Duration timeout) {
    return std::make_unique<QueueOutput>(store, url, timeout);
}

void forget_output(Transaction& transaction, const std::string& name) {
    write_cursor(transaction, name, std::nullopt);
    write_cursor(transaction, waiting_cursor(name), std::nullopt);
    erase_records(transaction, waiting_prefix(name));
}

Waiting read_waiting(const Transaction& transaction, const std::string& output) {
    Waiting waiting;
    for (const auto& [id, wait] : read_records(transaction, waiting_prefix(output))) {
        waiting.emplace(std::stoul(id), wait);
    }
    return waiting;
}

std::map<std::string, std::string> unfinished_work(const Snapshot& snapshot) {
    const auto cursors = read_cursors(snapshot);
    std::map<std::string, std::string> outputs;
    for (const std::string name : output_names) {
        if (!cursors.contains(name)) {
            continue;
        }
        std::string& work = outputs[name];
        if (const uint32_t behind = snapshot.state().commit - cursors.at(name); behind > 0) {
            work = fmt::format("is {} commits behind", behind);
        } else if (cursors.contains(waiting_cursor(name))) {
            work = name == "queue" ? "had sequences that no worker had finished" : "has changesets that wait";
        }
    }
    return outputs;
}

void add_waiting_to_status(const Store& store, Json& status) {
    const Snapshot snapshot(store);
    Json& cursors = status["cursors"];
    cursors.erase(waiting_cursor("queue"));
    for (const char* publisher : publisher_names) {
        cursors.erase(waiting_cursor(publisher));
        if (cursors.contains(publisher)) {
            cursors[publisher]["waiting"] = read_records(snapshot, waiting_prefix(publisher)).size();
        }
    }
}

void require_changeset_ids(const Diff& diff) {
    if (diff.from_editor) {
        fail<Refusal>("{} holds edits that were never uploaded, and so belong to no changeset; apply it in a run "
                      "without --changesets or --osmcha",
                      diff.name);
    }
    if (!diff.objects().empty() &&
        std::ranges::all_of(diff.objects(), [](const Object& object) { return object.changeset == 0; })) {
        fail<Refusal>("{} has no changeset ids, as in Geofabrik's public diffs, so its edits cannot be grouped into "
                      "changesets; follow the planet's feed with --source "
                      "https://planet.openstreetmap.org/replication/minute and --region W,S,E,N",
                      diff.name);
    }
}

} // namespace osmdex
