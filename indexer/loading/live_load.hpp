#pragma once

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "indexer/client/catalog.hpp"

namespace osmdex {

/// A published load that updates write to.
class LiveLoad {
public:
    LiveLoad(Cluster& cluster, IndexNames names, std::string id, size_t index_count)
        : m_cluster(cluster), m_names(std::move(names)), m_id(std::move(id)), m_index_count(index_count) {}

    const IndexNames& names() const { return m_names; }

    /// Looks at the indices. Throws if they are gone or replaced, or if writes have gone astray, and says how to
    /// rebuild them from `store`.
    void require_serving(const Path& store);

    // These go by what `require_serving` last saw.

    int documents_version() const { return m_indices.front().documents_version(); }

    /// The commit that each index says it holds. One that 0.1 made may not say.
    std::vector<std::optional<uint32_t>> stamps() const;

    /// Notes in each index how far a store has brought it. A backup of either side is then known by its older commit.
    void stamp(uint32_t commit, Time data_time);

    /// Puts back each index's write alias and the alias of its type, where someone has removed them.
    void restore_aliases();

    /// Now and then, tries to delete the indices that an import replaced and could not delete.
    void remove_replaced();

    /// Adds the same fields to the indices of nodes, ways and relations.
    void add_fields(const Json& mapping);

    /// Writes the bulk action that sets a document, or deletes it if `document` is empty. The commit is its version,
    /// so a request that arrives late cannot undo a later one.
    void write_action(std::string_view suffix, std::string_view id, uint32_t commit, std::string_view document,
                      Text& out) const;

    void refresh();

private:
    Cluster& m_cluster;
    IndexNames m_names;
    std::string m_id;
    size_t m_index_count;
    std::vector<IndexEntry> m_indices;
    std::vector<std::string> m_replaced;
    Time m_next_removal = 0;
};

} // namespace osmdex
