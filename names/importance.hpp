#pragma once

#include "osm/object.hpp"

namespace osmdex {

/// The tag that says what kind of thing an object is; `place=house` or `place=yes` if none does.
Tag main_tag(const Object& object);

/// Of an administrative boundary; 0 for anything else.
int admin_level(const Object& object);

/// How likely people are to mean this object rather than another of its name, from 0 to 1, with three decimals. It
/// follows from the kind, the population, the size, `wikidata` and the number of translations.
double importance_of(const Object& object, double square_metres);

} // namespace osmdex
