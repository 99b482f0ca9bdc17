#pragma once

#include "history/history.hpp"
#include "indexer/queries/filter_query.hpp"

/// A scope in the servers' language, over the documents of the history index.
namespace osmdex {

/// Whether the documents have a field for it.
constexpr bool is_stored(Quantity quantity) {
    return quantity == Quantity::area || quantity == Quantity::length || quantity == Quantity::perimeter;
}

/// One class of items, such as creations, that the server can recognise from a single document. `certain` matches the
/// documents that are sure to be such items.
struct ItemClass {
    std::string side; ///< the state that is measured and grouped: `after` or `before`
    enum { any, creations, deletions, changes } kind = any;
    Json certain;
};

struct HistoryClauses {
    explicit HistoryClauses(const Scope& scope, const std::vector<std::string>& grouped_keys = {});

    /// Matches at least one document of every entity that has an item in the scope.
    Json candidates;
    /// Matches the documents that the server cannot judge, whose entities must be fetched and evaluated by osmdex. If
    /// the scope has no areas, `classes` give the exact answer for all other entities.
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
