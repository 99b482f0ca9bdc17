#pragma once

#include "base/json.hpp"
#include "mapping/document_reader.hpp"
#include "names/words.hpp"
#include "places/place.hpp"

namespace osmdex {

/// The body that creates an index of places.
Json places_index_body();

/// With `Terms::include` it is the document for the index, which also has the terms that searches look for.
enum class Terms { omit, include };
void write_place(const Place& place, Terms terms, Text& out);

Place read_place(const JsonView& document);
Place read_place(std::string_view json);

/// The words for the kind of a place, such as `fast` and `food`; none where nobody would search by them.
Words kind_words(const Place& place);

/// The term for one of those words.
inline std::string kind_term(std::string_view word) {
    return "#" + std::string(word);
}

/// Each number of a house that has several.
std::vector<Words> house_numbers(const Place& place);

} // namespace osmdex
