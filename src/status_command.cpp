#include "base/error.hpp"
#include "base/output_file.hpp"
#include "changesets/waiting.hpp"
#include "output/table.hpp"
#include "pipeline/status.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/store_arguments.hpp"

namespace osmdex {
namespace {

std::string counts_by_type(const Json& counts) {
    return fmt::format("{} nodes, {} ways, {} relations", counts["node"].dump(), counts["way"].dump(),
                       counts["relation"].dump());
}

std::string text_or(const Json& value, const std::string& otherwise) {
    return value.is_null() ? otherwise : (value.is_string() ? value.get<std::string>() : value.dump());
}

std::string describe_waiting(const std::string& publisher, const Json& count) {
    return fmt::format("{} {}", count.dump(), describe_wait(publisher));
}

void describe_queue(const Json& queue, std::vector<Row>& rows) {
    rows.push_back(
        {"queue", fmt::format("{} sequences queued, {} claimed", queue["queued"].dump(), queue["claimed"].dump())});
    for (const auto& [name, count] : queue["waiting"].items()) {
        rows.push_back({"  " + name + " waiting", describe_waiting(name, count)});
    }
}

void describe_store(const Json& store, std::vector<Row>& rows) {
    constexpr size_t most_failures_listed = 20;
    const auto span = [](const Json& seconds) { return format_duration(std::chrono::seconds(seconds.get<int64_t>())); };
    rows.push_back({"store", fmt::format("{}, {}", text_or(store["path"], ""), format_size(store["bytes"]))});
    const Json& sources = store["sources"];
    const auto has_a_feed = [](const Json& source) { return !source["feed"].is_null(); };
    if (!store["source"].is_null() || std::none_of(sources.begin(), sources.end(), has_a_feed)) {
        rows.push_back({"source", text_or(store["source"], "none")});
        rows.push_back({"sequence", text_or(store["sequence"], "unknown")});
    }
    rows.push_back({"timestamp", text_or(store["timestamp"], "unknown")});
    rows.push_back({"lag", store["lagSeconds"].is_null() ? "unknown" : span(store["lagSeconds"])});
    rows.push_back({"sources", std::to_string(sources.size())});
    for (const Json& source : sources) {
        rows.push_back(
            {"  " + text_or(source["name"], ""), source["region"].is_null() ? "no region" : region_text(source)});
        rows.push_back({"    feed", has_a_feed(source) ? fmt::format("{}, sequence {}", text_or(source["feed"], ""),
                                                                     text_or(source["sequence"], "unknown"))
                                                       : "none"});
        rows.push_back({"    lag", source["lagSeconds"].is_null() ? "unknown"
                                                                  : fmt::format("{}, at {}", span(source["lagSeconds"]),
                                                                                text_or(source["timestamp"], ""))});
    }
    rows.push_back({"objects", counts_by_type(store["objects"])});
    rows.push_back({"versions", counts_by_type(store["versions"])});
    rows.push_back(
        {"history", fmt::format("from {}, kept for {}", text_or(store["historyFrom"], "the beginning"),
                                store["keepHistorySeconds"].is_null() ? "ever" : span(store["keepHistorySeconds"]))});
    rows.push_back({"commit", store["commit"].dump()});
    for (const auto& [name, cursor] : store["cursors"].items()) {
        rows.push_back(
            {name + " cursor", fmt::format("commit {}, {} behind", cursor["commit"].dump(), cursor["behind"].dump())});
        if (cursor.contains("waiting")) {
            rows.push_back({name + " waiting", describe_waiting(name, cursor["waiting"])});
        }
    }
    rows.push_back({"readers", std::to_string(store["readers"].size())});
    for (const Json& reader : store["readers"]) {
        rows.push_back({"  process " + reader["process"].dump(), "since " + text_or(reader["since"], "")});
    }
    rows.push_back({"failed documents", std::to_string(store["failedDocuments"].size())});
    for (size_t listed = 0; const auto& [object, reason] : store["failedDocuments"].items()) {
        if (listed++ < most_failures_listed) {
            rows.push_back({"  " + object, reason});
        }
    }
}

class StatusCommand : public Command {
public:
    void declare(Options& options) override {
        options.flag("--json", m_json, "Print JSON");
        m_store.declare(options, "Report on this store, and its index if it has one");
        options.text("--queue", "URL", m_queue, "Also report on the workers' redis:// queue");
        m_cluster.declare(options);
    }

    void run() override {
        const Json status = run_status({m_store.folder, m_queue, m_cluster.choices(typed)});
        write_file("-", m_json ? status.dump(2, ' ', false, Json::error_handler_t::replace) + "\n" : as_table(status));
        for (const char* pointer : {"/error", "/index/error", "/queue/error"}) {
            if (const Json& error = json_at(status, pointer); error.is_string()) {
                throw Error(error.get<std::string>());
            }
        }
    }

private:
    static std::string as_table(const Json& status) {
        std::vector<Row> rows;
        if (status.contains("path")) {
            describe_store(status, rows);
        }
        if (const Json& index = json_at(status, "/index"); !index.is_null()) {
            rows.push_back({"index", fmt::format("{} at {}", text_or(index["name"], ""), text_or(index["url"], ""))});
            rows.push_back({"documents", index.contains("documents") ? counts_by_type(index["documents"]) : "unknown"});
        }
        if (const Json& queue = json_at(status, "/queue"); queue.contains("error")) {
            rows.push_back({"queue", "unknown"});
        } else if (!queue.is_null()) {
            describe_queue(queue, rows);
        }
        return format_table(rows.front(), {rows.begin() + 1, rows.end()});
    }

    bool m_json = false;
    std::string m_queue;
    StoreArguments m_store;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry status_command() {
    return {"status", "Show where a store and an index stand", std::make_unique<StatusCommand>()};
}

} // namespace osmdex
