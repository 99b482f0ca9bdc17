#pragma once

#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"

#include <set>

namespace osmdex {

struct IndexEntry {
    std::string name;
    std::string owner;                   ///< the `--index` that osmdex made it for; empty if osmdex did not
    std::map<std::string, Json> aliases; ///< each with its filter, routing and flags
    std::string load;                    ///< the load's id; empty unless osmdex made this index under this name
    Json lease;
    Json meta; ///< the whole `_meta` of its mapping

    /// The version of the documents' format; see mapping/document.hpp. Release 0.1 did not record it, and wrote 1.
    int documents_version() const { return load.empty() ? 1 : meta["osmdex"].value("documents", 1); }
};

/// The indices whose name, or one of whose aliases, begins with `names.name()`.
std::vector<IndexEntry> list_indices(Cluster& cluster, const IndexNames& names);

/// All the indices that osmdex has made in the cluster, under any name.
std::vector<IndexEntry> list_own_indices(Cluster& cluster);

/// Deletes an index. Returns the server's reason if it will not, as while it takes a snapshot.
std::optional<std::string> try_to_delete(Cluster& cluster, const std::string& index);

/// Whether users' searches reach the index, through an alias that its name gives.
bool is_serving(const IndexEntry& entry, const IndexNames& names);

/// Whether an import has made the index and not published it. One without any alias is not such an index, but one that
/// someone restored or set aside.
bool is_unpublished(const IndexEntry& entry, const IndexNames& names);

/// Whether a later load has replaced the index, and no other alias points to it.
bool is_replaced(const IndexEntry& entry, const IndexNames& names);

/// The number of searchable documents in an index or alias. Throws unless every shard answers.
uint64_t count_documents(Cluster& cluster, const std::string& index);

/// Throws if a reply says that some shard failed or ran out of time.
void require_whole_answer(const Json& reply, std::string_view index);

} // namespace osmdex
