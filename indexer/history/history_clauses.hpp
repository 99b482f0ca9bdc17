#pragma once

#include "history/history.hpp"
#include "indexer/queries/filter_query.hpp"

/// A scope in the servers' language, over the documents of the history index.
namespace osmdex {

/// Whether the documents have a field for it.
constexpr bool is_stored(Quantity quantity) {
    return quantity == Quantity::area || quantity == Quantity::length || quantity == Quantity::perimeter;
}

/// Items that are told apart by their documents alone.
struct ItemClass {
    std::string side; ///< the state that is measured and grouped: `after` or `before`
    enum { any, creations, deletions, changes } kind = any;
    Json certain;
};

struct HistoryClauses {
    explicit HistoryClauses(const Scope& scope, const std::vector<std::string>& grouped_keys = {});

    /// Every entity that has an item has one of these documents.
    Json candidates;
    /// The entities of these must be read whole. Without areas, `classes` are exact for all the others.
    Json doubtful;
    std::vector<ItemClass> classes;
};

/// A source of a composite aggregation.
inline Json field_source(const std::string& name, const std::string& field) {
    return {{name, {{"terms", {{"field", field}}}}}};
}

/// The documents that belong to the snapshot or interval at `index` of the scope's times.
Json documents_at(const Scope& scope, size_t index);

} // namespace osmdex
