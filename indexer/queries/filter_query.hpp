#pragma once

#include "base/json.hpp"
#include "filter/filter.hpp"

#include <functional>

namespace osmdex {

/// A filter in the servers' language, which cannot say everything. What matches `possible` and not `certain` must be
/// checked by the filter itself.
struct FilterQuery {
    Json possible;
    Json certain;

    static FilterQuery exact(const Json& clause) { return {clause, clause}; }
    static FilterQuery unknown();

    bool is_exact() const { return possible == certain; }
    FilterQuery negated() const;
};

/// Translates each selector with `selector`, which heeds its negation, and keeps within the servers' limits on
/// the depth and size of a query.
FilterQuery translate_filter(const Filter& filter, const std::function<FilterQuery(const Term&)>& selector);

/// Where documents keep what selectors test.
struct DocumentLayout {
    std::function<Json(Type)> of_type;
    /// The field that holds the key's exact values; empty if none can.
    std::function<std::string(const std::string&)> field_of_key;
    std::string tag_list = "otherTags";
    std::string id_field = {}; ///< empty if the id is only `_id`

    /// The selector as it stands, without its negation.
    FilterQuery translate(const Term& selector) const;
};

/// Matches the documents whose mapped kind is `kind`.
Json kind_clause(Kind kind, const DocumentLayout& layout);

} // namespace osmdex
