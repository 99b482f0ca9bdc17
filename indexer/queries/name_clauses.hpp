#pragma once

#include "base/json.hpp"
#include "names/typed_text.hpp"

namespace osmdex {

/// The ways in which the terms in `field` can have one of the typed words exactly.
std::vector<Json> word_clauses(const std::string& field, const TypedText& text, size_t word);

/// Adds `boost` to the score of the documents that match.
Json scoring(const Json& clause, double boost);

/// Adds each document's importance to its score.
Json with_importance(const Json& query);

} // namespace osmdex
