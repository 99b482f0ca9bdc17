#include "server/monitor.hpp"

#include "pipeline/status.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace osmdex {
namespace {

std::string label(std::string_view name, std::string value) {
    boost::replace_all(value, "\\", "\\\\");
    boost::replace_all(value, "\"", "\\\"");
    boost::replace_all(value, "\n", "\\n");
    return fmt::format(R"({}="{}")", name, value);
}

/// The same values, each under its key as a label.
Json by_label(std::string_view name, const Json& values) {
    Json labelled = Json::object();
    for (const auto& [key, value] : values.items()) {
        labelled[label(name, key)] = value;
    }
    return labelled;
}

std::string metrics_text(const Json& status, const std::map<std::string, std::string>& health) {
    std::string text;
    // `values` is one number, or an object of them by their labels.
    const auto gauge = [&](std::string_view name, std::string_view help, const Json& values) {
        text += fmt::format("# HELP osmdex_{0} {1}\n# TYPE osmdex_{0} gauge\n", name, help);
        for (const auto& [labels, value] : values.items()) {
            if (!value.is_null()) {
                text += fmt::format("osmdex_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value.dump());
            }
        }
    };
    Json sequences;
    Json lags;
    for (const Json& source : status["sources"]) {
        const std::string name = label("source", source["name"]);
        sequences[name] = source["sequence"];
        lags[name + "," + label("region", region_text(source))] = source["lagSeconds"];
    }
    Json behind;
    Json waiting;
    for (const auto& [output, cursor] : status["cursors"].items()) {
        behind[output] = cursor["behind"];
        if (cursor.contains("waiting")) {
            waiting[output] = cursor["waiting"];
        }
    }
    Json up;
    for (const auto& [task, failure] : health) {
        up[task] = failure.empty() ? 1 : 0;
    }
    gauge("sequence", "The last sequence applied from the feed.",
          status["sequence"].is_null() ? sequences : status["sequence"]);
    gauge("lag_seconds", "The age of the data in the source that is furthest behind.", status["lagSeconds"]);
    gauge("source_lag_seconds", "The age of a source's data.", lags);
    gauge("commit", "The store's last commit.", status["commit"]);
    gauge("store_bytes", "The size of the store.", status["bytes"]);
    gauge("store_readers", "The other jobs that are reading the store.", status["readers"].size());
    gauge("objects", "The objects that exist now.", by_label("type", status["objects"]));
    gauge("output_behind_commits", "The commits that an output has yet to deal with.", by_label("output", behind));
    gauge("output_waiting_changesets", "The changesets that an output will look at again.",
          by_label("output", waiting));
    gauge("failed_documents", "The documents that the server rejected for good.", status["failedDocuments"].size());
    gauge("up", "Whether the last attempt of a feed or an output succeeded.", by_label("part", up));
    return text;
}

} // namespace

Routes monitor_routes(const Store& store, const Follower& follower) {
    const auto metrics = [&](const WebRequest&) {
        return WebReply{metrics_text(store_status(store), follower.health()), "text/plain; version=0.0.4"};
    };
    const auto health = [&](const WebRequest&) {
        std::string failures;
        for (const auto& [task, failure] : follower.health()) {
            failures += failure.empty() ? "" : fmt::format("{}: {}\n", task, failure);
        }
        return WebReply{failures.empty() ? "ok\n" : failures, "text/plain; charset=utf-8",
                        failures.empty() ? 200 : 503};
    };
    return {{"/metrics", metrics}, {"/health", health}};
}

} // namespace osmdex
