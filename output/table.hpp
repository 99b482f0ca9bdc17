#pragma once

#include <string>
#include <vector>

namespace osmdex {

using Row = std::vector<std::string>;

/// Lines up rows under a heading for a terminal. Columns of numbers are set flush right.
std::string format_table(const Row& heading, const std::vector<Row>& rows);

} // namespace osmdex
