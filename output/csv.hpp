#pragma once

#include "base/text.hpp"

namespace osmdex {

/// Writes text as a CSV cell. What a spreadsheet would run as a formula gets an apostrophe before it.
struct Cell {
    std::string_view text;
};
Text& operator<<(Text& out, Cell cell);

} // namespace osmdex
