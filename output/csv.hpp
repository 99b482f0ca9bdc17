#pragma once

#include "base/text.hpp"

namespace osmdex {

/// Writes text as a CSV cell. What a spreadsheet would run as a formula gets an apostrophe before it.
struct Cell {
    std::string_view text;
};
Text& operator<<(Text& out, Cell cell);

/// Writes a compact JSON object as a cell. A `;` before what looks like a formula is written as a JSON escape, so the
/// cell is safe without an added apostrophe, and still parses to the same values.
struct JsonCell {
    std::string_view json;
};
Text& operator<<(Text& out, JsonCell cell);

} // namespace osmdex
