#pragma once

#include <string>
#include <vector>

namespace osmdex {

using Row = std::vector<std::string>;

/// Lines up rows under a heading for a terminal. Columns of numbers are set flush right.
class TableLayout {
public:
    explicit TableLayout(Row heading);

    /// The next rows, after the heading the first time. A column widens if they need it.
    std::string format(std::vector<Row> rows);

private:
    Row m_heading;
    std::vector<size_t> m_widths;
    std::vector<bool> m_numeric;
};

inline std::string format_table(const Row& heading, const std::vector<Row>& rows) {
    return TableLayout(heading).format(rows);
}

} // namespace osmdex
