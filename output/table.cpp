#include "output/table.hpp"

#include "base/strings.hpp"

#include <fmt/format.h>

namespace osmdex {
namespace {

size_t display_width(const std::string& text) {
    // fmt knows which characters are double width, and tells through its padding.
    const size_t padded = 2 * text.size() + 1;
    return padded - (fmt::formatted_size("{:{}}", text, padded) - text.size());
}

} // namespace

std::string format_table(const Row& heading, const std::vector<Row>& rows) {
    std::vector<Row> lines{heading};
    lines.insert(lines.end(), rows.begin(), rows.end());
    std::vector<size_t> widths(heading.size());
    std::vector<bool> numeric(heading.size(), !rows.empty());
    for (Row& line : lines) {
        for (size_t column = 0; column < heading.size(); ++column) {
            const std::string& cell = line[column] = printable(line[column]);
            widths[column] = std::max(widths[column], display_width(cell));
            numeric[column] = numeric[column] && (&line == lines.data() || cell.empty() || parse_number<double>(cell));
        }
    }
    std::string table;
    for (const Row& line : lines) {
        std::string text;
        for (size_t column = 0; column < heading.size(); ++column) {
            const std::string padding(widths[column] - display_width(line[column]), ' ');
            text += (numeric[column] ? padding + line[column] : line[column] + padding) + "  ";
        }
        table += text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
    }
    return table;
}

} // namespace osmdex
