#include "output/csv.hpp"

#include <algorithm>
#include <array>

namespace osmdex {
namespace {

/// Whether a spreadsheet could run a cell that begins with `text` as a formula. Some accept the full-width signs too.
bool starts_formula(std::string_view text) {
    constexpr std::array signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text.remove_prefix(std::min(text.find_first_not_of(" \"\t\r\n"), text.size()));
    return std::ranges::any_of(signs, [&](const char* sign) { return text.starts_with(sign); });
}

} // namespace

Text& operator<<(Text& out, Cell cell) {
    const bool is_formula = starts_formula(cell.text);
    if (!is_formula && cell.text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
        return out << cell.text;
    }
    out << (is_formula ? "\"'" : "\"");
    for (size_t i = 0; i < cell.text.size(); ++i) {
        const char c = cell.text[i];
        out << c;
        // A spreadsheet that splits cells at semicolons or tabs ignores our quotes, as to it they are in mid-cell. It
        // would run the `=1` in `a;=1`, so a formula after such a separator gets an apostrophe too.
        if (c == '"') {
            out << c;
        } else if ((c == ';' || c == '\t' || c == '\r' || c == '\n') && starts_formula(cell.text.substr(i + 1))) {
            out << '\'';
        }
    }
    return out << '"';
}

Text& operator<<(Text& out, JsonCell cell) {
    std::string json(cell.json);
    for (size_t at = 0; (at = json.find(';', at)) != std::string::npos; ++at) {
        if (starts_formula(std::string_view(json).substr(at + 1))) {
            json.replace(at, 1, "\\u003b");
        }
    }
    return out << Cell{json};
}

} // namespace osmdex
