#include "output/csv.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace osmdex {

Text& operator<<(Text& out, Cell cell) {
    const std::string_view start = cell.text.substr(std::min(cell.text.find_first_not_of(' '), cell.text.size()));
    const bool is_formula = start.find_first_of("=+-@\t\r\n") == 0;
    // A semicolon or a tab parts cells in some countries' spreadsheets.
    if (!is_formula && cell.text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
        return out << cell.text;
    }
    return out << (is_formula ? "\"'" : "\"") << boost::replace_all_copy(std::string(cell.text), "\"", "\"\"") << '"';
}

} // namespace osmdex
