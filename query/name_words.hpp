#pragma once

#include <string>
#include <vector>

namespace osmdex {

/// The words of a name, as the analyzer `names` of the default mapping makes them on a server.
std::vector<std::string> name_words(std::string_view name);

} // namespace osmdex
