#include "indexer/queries/name_clauses.hpp"

#include "indexer/queries/clauses.hpp"

namespace osmdex {

std::vector<Json> word_clauses(const std::string& field, const TypedText& text, size_t word) {
    std::vector<Json> ways{{{"terms", {{field, text.forms(word)}}}}};
    std::vector<Json> pieces;
    for (const std::string& piece : text.pieces(word)) {
        pieces.push_back(clause::term(field, piece));
    }
    if (!pieces.empty()) {
        ways.push_back(clause::all_of(pieces));
    }
    return ways;
}

Json scoring(const Json& clause, double boost) {
    return {{"constant_score", {{"filter", clause}, {"boost", boost}}}};
}

Json with_importance(const Json& query) {
    return {
        {"function_score",
         {{"query", query}, {"field_value_factor", {{"field", "importance"}, {"missing", 0}}}, {"boost_mode", "sum"}}}};
}

} // namespace osmdex
