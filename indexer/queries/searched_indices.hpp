#pragma once

#include "filter/filter.hpp"
#include "indexer/client/cluster.hpp"
#include "indexer/client/index_names.hpp"
#include "osm/object.hpp"

#include <set>

namespace osmdex {

/// The indices behind the name that a query asks, which may be an alias of the user's own. A server finds nothing, and
/// reports no error, in an index or a field that is not there; so a query first makes sure of what it needs.
class SearchedIndices {
public:
    /// Throws if an index was not made by osmdex, or if osmdex's own alias lacks the index of one of the three types.
    SearchedIndices(Cluster& cluster, const IndexNames& names);

    /// The object that a hit stands for.
    ObjectId object_in(std::string_view index, std::string_view id) const;

    /// Matches the documents of one type, also if an import replaces the indices meanwhile.
    Json of_type(Type type) const;
    Json of_any_type() const;

    /// The field that holds the key's exact values; empty if none can.
    std::string field_of_key(const std::string& key) const;

    /// Whether every one of the indices has a field of numbers, of items or of a script.
    bool has_field(const std::string& field) const;

    /// Under an alias of the user's own, some types may have no index. Throws if the filter allows only those, and
    /// warns if it allows some.
    void require_types(const Filter& filter) const;

    /// Throws if the mapping does not index a field that the request searches or sorts by.
    void require_searchable(const Json& request) const;

    /// Throws if the mapping leaves one of the fields out of `_source`. The first call makes a request.
    void require_stored(const std::vector<std::string>& fields) const;

private:
    [[noreturn]] void fail_as_foreign(std::string_view index) const;
    Type type_in(std::string_view index) const;

    Cluster& m_cluster;
    std::string m_name;
    PerType<std::set<std::string>> m_prefixes; ///< the indices' names without the load, such as `osm-node-`
    Json m_fields;
    mutable std::optional<Json> m_sources;
};

} // namespace osmdex
