#pragma once

#include "base/text.hpp"

namespace osmdex {

/// Writes `text` as the content of an XML or HTML element, or of an attribute in double quotes.
struct Escaped {
    std::string_view text;
};
Text& operator<<(Text& out, Escaped escaped);

} // namespace osmdex
