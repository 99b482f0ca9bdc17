#include "output/table.hpp"

#include "base/strings.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace osmdex {
namespace {

size_t display_width(const std::string& text) {
    if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) {
        return text.size();
    }
    // fmt knows which characters are double width, but has no call for it. So pad the text to a known width, and
    // subtract the spaces that fmt added.
    const size_t padded = 2 * text.size() + 1;
    return padded - (fmt::formatted_size("{:{}}", text, padded) - text.size());
}

} // namespace

TableLayout::TableLayout(Row heading)
    : m_heading(std::move(heading)), m_widths(m_heading.size()), m_numeric(m_heading.size(), true) {}

std::string TableLayout::format(std::vector<Row> rows) {
    for (const Row& row : rows) {
        for (size_t column = 0; column < m_widths.size(); ++column) {
            m_numeric[column] = m_numeric[column] && (row[column].empty() || parse_number<double>(row[column]));
        }
    }
    if (!m_heading.empty()) {
        rows.insert(rows.begin(), std::exchange(m_heading, {}));
    }
    for (Row& row : rows) {
        for (size_t column = 0; column < m_widths.size(); ++column) {
            m_widths[column] = std::max(m_widths[column], display_width(row[column] = printable(row[column])));
        }
    }
    std::string table;
    for (const Row& row : rows) {
        std::string text;
        for (size_t column = 0; column < m_widths.size(); ++column) {
            const std::string padding(m_widths[column] - display_width(row[column]), ' ');
            text += (m_numeric[column] ? padding + row[column] : row[column] + padding) + "  ";
        }
        table += text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
    }
    return table;
}

} // namespace osmdex
