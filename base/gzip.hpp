#pragma once

#include <string>
#include <string_view>

namespace osmdex {

/// Compresses for speed rather than size.
std::string gzip(std::string_view bytes);

} // namespace osmdex
