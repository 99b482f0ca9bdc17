#pragma once

#include "base/json.hpp"
#include "geometry/region.hpp"

/// The pieces of the servers' query language. Those that combine clauses simplify the result: for example,
/// `all_of({x, everything()})` is just `x`.
namespace osmdex::clause {

Json everything();
Json nothing();
Json all_of(const std::vector<Json>& clauses);
Json any_of(const std::vector<Json>& clauses);
Json none_of(const Json& clause);

Json term(const std::string& field, const Json& value);
Json exists(const std::string& field);

/// `bounds` is such as `{"gte": 1}`.
Json range(const std::string& field, const Json& bounds);

Json intersects(const std::vector<Box>& boxes, const std::string& field = "shape");
Json intersects(const Region& region);

/// Throws UsageError unless the region is an area.
Json within(const Region& region);

} // namespace osmdex::clause
