#include "indexer/loading/live_load.hpp"

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "mapping/bulk_action.hpp"
#include "mapping/document.hpp"
#include "osm/object.hpp"

#include <future>

namespace osmdex {

void LiveLoad::require_serving(const Path& store) {
    size_t serving = 0;
    bool name_is_taken = false;
    std::string stray;
    m_indices.clear();
    m_replaced.clear();
    for (const IndexEntry& entry : list_indices(m_cluster, m_names)) {
        const bool serves = entry.aliases.contains(m_names.name());
        if (entry.name == m_names.write_alias(m_names.suffix_of(entry.name), m_id)) {
            stray = entry.name;
        } else if (entry.load == m_id) {
            m_indices.push_back(entry);
            serving += serves ? 1 : 0;
        } else if (is_replaced(entry, m_names)) {
            m_replaced.push_back(entry.name);
        } else {
            name_is_taken = name_is_taken || serves;
        }
    }
    if (serving != all_types.size() || m_indices.size() < m_index_count) {
        fail("the index \"{}\" at {} {}; to rebuild it from the store, run `osmdex import --store {}{}`",
             m_names.name(), m_cluster.name(),
             name_is_taken ? "was replaced by another import" : (m_indices.empty() ? "is gone" : "is gone in part"),
             store.string(), name_is_taken || !m_indices.empty() ? " --replace" : "");
    }
    if (documents_version() > osmdex::documents_version) {
        fail("the index \"{}\" has documents of version {}, and this osmdex writes version {}; use a newer osmdex, or "
             "run `osmdex import --store {} --replace`",
             m_names.name(), documents_version(), osmdex::documents_version, store.string());
    }
    if (!stray.empty()) {
        fail("deletions for \"{0}\" went to the stray index {1}, which the server made when an alias of that name was "
             "missing; delete {1}, and run `osmdex import --store {2} --replace`",
             m_names.name(), stray, store.string());
    }
}

std::vector<std::optional<uint32_t>> LiveLoad::stamps() const {
    std::vector<std::optional<uint32_t>> commits;
    for (const IndexEntry& index : m_indices) {
        const Json& commit = json_at(index.meta, "/osmdex/commit");
        commits.push_back(commit.is_number() ? std::optional(commit.get<uint32_t>()) : std::nullopt);
    }
    return commits;
}

void LiveLoad::stamp(uint32_t commit, Time data_time) {
    // Side by side, so that the cluster can make them one change of its state.
    std::vector<std::future<void>> requests;
    for (IndexEntry& index : m_indices) {
        if (Json& mark = index.meta["osmdex"]; json_at(mark, "/commit") != commit) {
            mark["commit"] = commit;
            mark["data_time"] = data_time;
            requests.push_back(std::async(std::launch::async, in_this_context([&] {
                                              m_cluster.call({.method = "PUT",
                                                              .path = "/" + index.name + "/_mapping",
                                                              .body = Json{{"_meta", index.meta}}.dump()},
                                                             "note the commit in " + index.name);
                                          })));
        }
    }
    for (auto& request : requests) {
        request.get();
    }
}

void LiveLoad::restore_aliases() {
    for (const IndexEntry& index : m_indices) {
        const std::string_view suffix = m_names.suffix_of(index.name);
        for (const auto& [alias, flag] :
             {std::pair{m_names.write_alias(suffix, m_id), "is_hidden"}, {m_names.alias(suffix), "is_write_index"}}) {
            if (!index.aliases.contains(alias)) {
                const Json action = {{"add", {{"index", index.name}, {"alias", alias}, {flag, true}}}};
                m_cluster.call(
                    {.method = "POST", .path = "/_aliases", .body = Json{{"actions", Json::array({action})}}.dump()},
                    "put back the alias " + alias);
                log::warning("the alias {} was missing, and has been put back", alias);
            }
        }
    }
}

void LiveLoad::remove_replaced() {
    constexpr Time between_tries = 600;
    if (m_replaced.empty() || now() < m_next_removal) {
        return;
    }
    m_next_removal = now() + between_tries;
    for (const std::string& index : m_replaced) {
        const auto reason = try_to_delete(m_cluster, index);
        log::info("{}, which an import replaced, {}", index,
                  reason ? "cannot be deleted yet: " + *reason : "is deleted");
    }
}

void LiveLoad::add_fields(const Json& mapping) {
    for (const IndexEntry& index : m_indices) {
        if (parse_type(m_names.suffix_of(index.name))) {
            m_cluster.call({.method = "PUT", .path = "/" + index.name + "/_mapping", .body = mapping.dump()},
                           "add fields to " + index.name);
        }
    }
}

void LiveLoad::write_action(std::string_view suffix, std::string_view id, uint32_t commit, std::string_view document,
                            Text& out) const {
    // An import's documents have the server's own versions: 1, or a few more after retries.
    const uint64_t version = (uint64_t{commit} + 1) << 16U;
    out << BulkAction<std::string_view>{id, m_names.write_alias(suffix, m_id), version, document.empty()};
    if (!document.empty()) {
        out << document << '\n';
    }
}

void LiveLoad::refresh() {
    std::vector<std::string> indices;
    std::ranges::transform(m_indices, std::back_inserter(indices), &IndexEntry::name);
    m_cluster.call({"POST", "/_refresh", {{"index", fmt::to_string(fmt::join(indices, ","))}}}, "refresh the indices");
}

} // namespace osmdex
