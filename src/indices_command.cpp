#include "base/json.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "output/table.hpp"
#include "pipeline/indices.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"

#include <fmt/format.h>

namespace osmdex {
namespace {

std::string indices_table(const Json& indices) {
    std::vector<Row> rows;
    for (const Json& index : indices) {
        rows.push_back({index["name"], index["index"], index["state"],
                        index["documents"].is_null() ? "" : index["documents"].dump(),
                        index["bytes"].is_null() ? "" : format_size(index["bytes"]),
                        index["ageSeconds"].is_null()
                            ? ""
                            : format_duration(std::chrono::seconds(index["ageSeconds"].get<int64_t>()))});
    }
    return format_table({"name", "index", "state", "documents", "size", "age"}, rows);
}

class IndicesCommand : public Command {
public:
    void declare(Options& options) override {
        options.flag("--json", m_json, "Print JSON");
        options.value("--delete", "NAME", "Delete all the indices that were made with this --index, and no others",
                      [&](const std::string& name) { m_deleted_name = name; });
        m_cluster.declare(options, "List only the indices of this name");
    }

    void run() override {
        ClusterChoices cluster = m_cluster.choices(typed);
        require_typed("--delete", m_deleted_name.has_value());
        if (m_deleted_name) {
            refuse_typed({"--index", "--json"}, "is for listing, and cannot go with --delete");
            return log::info("deleted {}", fmt::join(run_delete_indices(cluster, *m_deleted_name), ", "));
        }
        if (!typed.contains("--index")) {
            cluster.index.clear(); // that of a config file is for the other commands
        }
        const Json indices = run_indices(cluster);
        write_file("-", m_json ? indices.dump(2) + "\n" : indices_table(indices));
    }

private:
    bool m_json = false;
    std::optional<std::string> m_deleted_name;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry indices_command() {
    return {"indices", "List or delete what osmdex has made in a cluster", std::make_unique<IndicesCommand>()};
}

} // namespace osmdex
