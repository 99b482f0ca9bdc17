#pragma once

#include "indexer/client/cluster.hpp"
#include "mapping/document_reader.hpp"

#include <functional>

namespace osmdex {

/// Hits in one request. With the largest relations, that is some tens of megabytes.
inline constexpr size_t hits_per_page = 2000;

/// Throws unless the reply to a request that reads `index` is a success.
void require_searched(const Cluster& cluster, const std::string& index, const HttpReply& reply);

/// One reply to a search. The constructors throw if it is an error or partial, as when a shard has failed.
class SearchReply {
public:
    SearchReply(const Cluster& cluster, const std::string& index, const HttpReply& reply);

    /// One request, so `body` should give a size.
    SearchReply(Cluster& cluster, const std::string& index, const Json& body);

    /// Each has `_index`, `_id` and `_source`.
    std::span<const JsonView> hits() const;

    /// Exact for a scroll, or if the request has `track_total_hits`.
    uint64_t total() const { return m_reply["hits"]["total"]["value"].GetUint64(); }

    const JsonView& root() const { return m_reply; }

private:
    /// `m_reply` points into this. It is a vector because moving a short string would change the address of its text.
    std::vector<char> m_text;
    rapidjson::Document m_reply;
};

/// Shows `visit` every hit, in the order of `body`, until it returns false. All are from one state of the index.
void scroll_hits(Cluster& cluster, const std::string& index, Json body,
                 const std::function<bool(const JsonView&)>& visit);

/// The text of a part of a reply.
std::string dump(const JsonView& value);

} // namespace osmdex
