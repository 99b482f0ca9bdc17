#include "indexer/live_load.hpp"

#include "base/error.hpp"
#include "osm/object.hpp"

namespace osmdex {

void LiveLoad::require_serving(const Path& store, uint32_t cursor) {
    size_t serving = 0;
    bool name_is_taken = false;
    m_indices.clear();
    for (const IndexEntry& entry : list_indices(m_cluster, m_names)) {
        const bool serves = entry.aliases.contains(m_names.name());
        if (entry.load == m_id) {
            m_indices.push_back(entry.name);
            m_meta = entry.meta;
            serving += serves ? 1 : 0;
        } else {
            name_is_taken = name_is_taken || serves;
        }
    }
    if (serving != all_types.size() || m_indices.size() < m_parts) {
        fail("the index \"{}\" at {} {}; to rebuild it from the store, run `osmdex import --store {}{}`",
             m_names.name(), m_cluster.name(), name_is_taken ? "was replaced by another import" : "is gone",
             store.string(), name_is_taken || serving > 0 ? " --replace" : "");
    }
    if (const uint32_t stamped = m_meta["osmdex"].value("commit", 0U); stamped > cursor) {
        fail("the index \"{0}\" is at commit {1}, but the store in {2} brought it only to {3}, so the store is a copy "
             "or a backup; to rebuild the index from it, run `osmdex import --store {2} --replace`",
             m_names.name(), stamped, store.string(), cursor);
    }
}

void LiveLoad::stamp(uint32_t cursor, Time data_time) {
    if (m_meta["osmdex"].value("commit", 0U) != cursor) {
        m_meta["osmdex"]["commit"] = cursor;
        m_meta["osmdex"]["data_time"] = data_time;
        m_cluster.call(
            {.method = "PUT", .path = "/" + m_indices.back() + "/_mapping", .body = Json{{"_meta", m_meta}}.dump()},
            "note the commit in " + m_indices.back());
    }
}

void LiveLoad::add_fields(const Json& mapping) {
    for (const std::string& index : m_indices) {
        if (parse_type(m_names.part_of(index))) {
            m_cluster.call({.method = "PUT", .path = "/" + index + "/_mapping", .body = mapping.dump()},
                           "add fields to " + index);
        }
    }
}

void LiveLoad::write_action(std::string_view part, std::string_view id, uint32_t commit, std::string_view document,
                            Text& out) const {
    // An import's documents have the server's own versions: 1, or a few more after retries.
    const uint64_t version = (uint64_t{commit} + 1) << 16U;
    out << (document.empty() ? R"({"delete":{"_index":")" : R"({"index":{"_index":")")
        << m_names.write_alias(part, m_id) << R"(","_id":")" << id << R"(","version":)" << version
        << ",\"version_type\":\"external_gte\"}}\n";
    if (!document.empty()) {
        out << document << '\n';
    }
}

void LiveLoad::refresh() {
    m_cluster.call({"POST", "/_refresh", {{"index", fmt::to_string(fmt::join(m_indices, ","))}}},
                   "refresh the indices");
}

} // namespace osmdex
