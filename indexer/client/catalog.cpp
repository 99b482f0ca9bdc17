#include "indexer/client/catalog.hpp"

#include "base/error.hpp"

namespace osmdex {
namespace {

/// A copy or a restored snapshot of an index has osmdex's mark in `_meta` too. So the mark counts only if the name in
/// it is the index's own.
std::string owner_of(const std::string& index, const Json& mark) {
    if (!mark.is_object() || mark.value("index", "") != index) {
        return "";
    }
    const std::string end = "-" + mark.value("load", "");
    const std::string alias = index.ends_with(end) ? index.substr(0, index.size() - end.size()) : "";
    return alias.contains('-') ? alias.substr(0, alias.rfind('-')) : "";
}

std::vector<IndexEntry> list_matching(Cluster& cluster, const std::string& pattern) {
    ClusterRequest request{.path = "/_alias", .query = {{"index", pattern}, {"expand_wildcards", "all"}}};
    const Json aliases = cluster.call(request, "list the indices");
    if (aliases.empty()) {
        return {};
    }
    request.path = "/_mapping";
    request.query["filter_path"] = "**._meta";
    const Json marks = cluster.call(request, "read the mappings");
    std::vector<IndexEntry> entries;
    for (const auto& [name, details] : aliases.items()) {
        IndexEntry& entry = entries.emplace_back(IndexEntry{name, {}, {}, {}, {}, {}});
        for (const Json its_aliases = details.value("aliases", Json::object());
             const auto& alias : its_aliases.items()) {
            entry.aliases.emplace(alias.key(), alias.value());
        }
        entry.meta = json_at(marks.value(name, Json()), "/mappings/_meta");
        const Json mark = json_at(entry.meta, "/osmdex");
        entry.owner = owner_of(name, mark);
        if (!entry.owner.empty()) {
            entry.load = mark.value("load", "");
            entry.lease = mark.value("lease", Json::object());
        }
    }
    return entries;
}

} // namespace

std::vector<IndexEntry> list_indices(Cluster& cluster, const IndexNames& names) {
    std::vector<IndexEntry> entries = list_matching(cluster, names.name() + "*");
    for (IndexEntry& entry : entries) {
        if (entry.owner != names.name()) {
            entry.load.clear();
            entry.lease = nullptr;
        }
    }
    return entries;
}

std::vector<IndexEntry> list_own_indices(Cluster& cluster) {
    std::vector<IndexEntry> entries = list_matching(cluster, "*-*-*");
    std::erase_if(entries, [](const IndexEntry& entry) { return entry.owner.empty(); });
    return entries;
}

bool is_serving(const IndexEntry& entry, const IndexNames& names) {
    return std::ranges::any_of(entry.aliases, [&](const auto& alias) { return names.is_public(alias.first); }) ||
           (!entry.load.empty() && entry.aliases.contains(names.alias(places_suffix)));
}

bool is_unpublished(const IndexEntry& entry, const IndexNames& names) {
    const std::string own = names.write_alias(names.suffix_of(entry.name), entry.load);
    return !entry.load.empty() && entry.aliases.size() == 1 && entry.aliases.contains(own);
}

std::optional<std::string> try_to_delete(Cluster& cluster, const std::string& index) {
    const HttpReply reply = cluster.send_once({"DELETE", "/" + index, {{"ignore_unavailable", "true"}}});
    return reply.ok() ? std::nullopt : std::optional(reason_of(reply));
}

bool is_replaced(const IndexEntry& entry, const IndexNames& names) {
    return !entry.load.empty() && entry.aliases.size() == 1 &&
           entry.aliases.contains(names.replaced_alias(names.suffix_of(entry.name), entry.load));
}

uint64_t count_documents(Cluster& cluster, const std::string& index) {
    const Json reply = cluster.call({.path = "/" + index + "/_count"}, "count the documents of " + index);
    require_whole_answer(reply, index);
    return reply.at("count");
}

void require_whole_answer(const Json& reply, std::string_view index) {
    if (reply.value("timed_out", false)) {
        fail<Outage>("the answer from {} is partial: the server ran out of time", index);
    }
    const Json shards = reply.value("_shards", Json::object());
    if (shards.value("failed", 0) > 0 || shards.value("successful", 0) < shards.value("total", 0)) {
        fail<Outage>("the answer from {} is partial: only {} of {} shards answered{}", index,
                     shards.value("successful", 0), shards.value("total", 0),
                     shards.contains("failures") ? ": " + reason_in(json_at(shards, "/failures/0/reason")) : "");
    }
}

} // namespace osmdex
