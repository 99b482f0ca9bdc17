#pragma once

#include "names/words.hpp"
#include "osm/object.hpp"

namespace osmdex {

/// Whether the key's value is a name of the object, as that of `alt_name:de` or `brand` is. That of `name:etymology` or
/// `bridge:name` is not.
bool holds_name(std::string_view key);

/// The words of each name in a value, which may be a `;` list.
std::vector<Words> names_in(std::string_view value);

/// Appends the terms of each name in a value, with those for the whole names.
void add_name_terms(std::string_view value, Words& terms);

/// The terms of all the object's names.
Words name_terms(const Object& object);

} // namespace osmdex
