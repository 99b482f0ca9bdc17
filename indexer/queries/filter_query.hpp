#pragma once

#include "base/json.hpp"
#include "filter/filter.hpp"

#include <functional>

namespace osmdex {

/// A filter in the servers' query language, which cannot express every filter exactly. `possible` matches all that the
/// filter does and perhaps more; `certain` matches only what the filter does, but perhaps not all of it. A hit that is
/// possible but not certain must be checked with the filter itself.
struct FilterQuery {
    Json possible;
    Json certain;

    static FilterQuery exact(const Json& clause) { return {clause, clause}; }
    static FilterQuery unknown();

    bool is_exact() const { return possible == certain; }
    FilterQuery negated() const;
};

/// Translates a filter by calling `selector` for each selector, which must itself handle negation. Whatever would
/// exceed the servers' limits on the depth and size of a query becomes FilterQuery::unknown().
FilterQuery translate_filter(const Filter& filter, const std::function<FilterQuery(const Term&)>& selector);

/// Where documents keep what selectors test.
struct DocumentLayout {
    std::function<Json(Type)> of_type;
    /// The field that holds the key's exact values; empty if none can.
    std::function<std::string(const std::string&)> field_of_key;
    std::string tag_list = "otherTags";
    std::string id_field = {}; ///< empty if the id is only `_id`
    /// Whether all documents have a field that only some indices have, such as `numbers.ele`.
    std::function<bool(const std::string&)> has_field = [](const std::string&) { return false; };

    /// Translates a selector, ignoring whether it is negated.
    FilterQuery translate(const Term& selector) const;
};

/// Matches the documents whose mapped kind is `kind`.
Json kind_clause(Kind kind, const DocumentLayout& layout);

} // namespace osmdex
