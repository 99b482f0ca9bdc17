#include "pipeline/indices.hpp"

#include "base/error.hpp"
#include "base/lease.hpp"
#include "base/strings.hpp"
#include "base/time.hpp"
#include "indexer/client/catalog.hpp"
#include <ranges>

namespace osmdex {
namespace {

bool is_being_imported(const IndexEntry& entry) {
    return is_unpublished(entry, IndexNames(entry.owner)) && lease_is_live(entry.lease);
}

std::string state_of(const IndexEntry& entry) {
    const IndexNames names(entry.owner);
    if (is_serving(entry, names)) {
        return "live";
    }
    if (is_unpublished(entry, names)) {
        return is_being_imported(entry) ? "importing" : "unfinished";
    }
    return is_replaced(entry, names) ? "replaced" : "set aside";
}

std::vector<IndexEntry> indices_of(Cluster& cluster, const IndexNames& names) {
    std::vector<IndexEntry> entries = list_indices(cluster, names);
    std::erase_if(entries, [](const IndexEntry& entry) { return entry.load.empty(); });
    return entries;
}

/// The server gives each figure as text, and none for an index that is closed.
Json figure_in(const Json& row, const char* column) {
    const auto number = row.contains(column) && row[column].is_string()
                            ? parse_number<int64_t>(row[column].get<std::string>())
                            : std::nullopt;
    return number ? Json(*number) : Json();
}

} // namespace

Json run_indices(const ClusterChoices& choices) {
    Cluster cluster(choices.reading_options());
    std::vector<IndexEntry> entries =
        choices.index.empty() ? list_own_indices(cluster) : indices_of(cluster, choices.names());
    std::ranges::stable_sort(entries, {}, [](const IndexEntry& entry) { return std::tie(entry.owner, entry.load); });
    std::map<std::string, Json> figures;
    for (const Json& row : cluster.call(
             {.path = "/_cat/indices/" + choices.index + "*",
              .query = {{"format", "json"}, {"bytes", "b"}, {"h", "index,status,docs.count,store.size,creation.date"}}},
             "read the sizes of the indices")) {
        figures[row.value("index", "")] = row;
    }
    Json listed = Json::array();
    for (const IndexEntry& entry : entries) {
        const Json& row = figures[entry.name];
        const Json created_ms = figure_in(row, "creation.date");
        const Time created = created_ms.is_null() ? 0 : created_ms.get<Time>() / 1000;
        listed.push_back({{"name", entry.owner},
                          {"index", entry.name},
                          {"state", json_at(row, "/status") == "close" ? "closed" : state_of(entry)},
                          {"documents", figure_in(row, "docs.count")},
                          {"bytes", figure_in(row, "store.size")},
                          {"created", created > 0 ? Json(format_time(created)) : Json()},
                          {"ageSeconds", created > 0 ? Json(std::max<Time>(now() - created, 0)) : Json()}});
    }
    return listed;
}

std::vector<std::string> run_delete_indices(const ClusterChoices& choices, const std::string& name) {
    const IndexNames names(name);
    Cluster cluster(choices.reading_options());
    const std::vector<IndexEntry> entries = indices_of(cluster, names);
    if (entries.empty()) {
        fail("osmdex has made no index under the name \"{}\" at {}; `osmdex indices` lists the names", name,
             cluster.name());
    }
    if (std::ranges::any_of(entries, is_being_imported)) {
        fail("an import of \"{}\" is running; stop it first", name);
    }
    std::vector deleted(std::from_range, entries | std::views::transform(&IndexEntry::name));
    for (const std::string& index : deleted) {
        if (const auto reason = try_to_delete(cluster, index)) {
            fail("cannot delete {} at {}: {}; run this again to delete it and the rest", index, cluster.name(),
                 *reason);
        }
    }
    return deleted;
}

} // namespace osmdex
