#pragma once

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "indexer/catalog.hpp"

namespace osmdex {

/// A published load that updates write to.
class LiveLoad {
public:
    LiveLoad(Cluster& cluster, IndexNames names, std::string id, bool has_history)
        : m_cluster(cluster), m_names(std::move(names)), m_id(std::move(id)), m_parts(has_history ? 4 : 3) {}

    const IndexNames& names() const { return m_names; }

    /// Throws if its indices are gone, replaced or further on than `store` has brought them, and says how to rebuild.
    void require_serving(const Path& store, uint32_t cursor);

    /// Notes in the index how far a store has brought it, by which an older copy of that store is known.
    void stamp(uint32_t cursor, Time data_time);

    /// Adds the same fields to the indices of nodes, ways and relations.
    void add_fields(const Json& mapping);

    /// Writes the bulk action that sets a document, or deletes it if `document` is empty. The commit is its version,
    /// so a request that arrives late cannot undo a later one.
    void write_action(std::string_view part, std::string_view id, uint32_t commit, std::string_view document,
                      Text& out) const;

    void refresh();

private:
    Cluster& m_cluster;
    IndexNames m_names;
    std::string m_id;
    size_t m_parts;
    std::vector<std::string> m_indices;
    Json m_meta; ///< of the last of those
};

} // namespace osmdex
