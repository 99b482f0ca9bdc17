#pragma once

#include "history/statistics.hpp"
#include "output/rows.hpp"

namespace osmdex {

std::string statistics_table(const Statistics& statistics);
std::string statistics_csv(const Statistics& statistics);
/// In the shape of the ohsome API's replies.
std::string statistics_json(const Statistics& statistics);
/// Lines over time or, for one time, bars.
std::string statistics_svg(const Statistics& statistics);

/// The properties that a row has in one view, as the ohsome API names them.
std::vector<std::string> own_properties(View view);

void encode_row(const EntitySnapshot& snapshot, const RowWriter& rows, Text& out);
void encode_row(const Contribution& contribution, const RowWriter& rows, Text& out);

} // namespace osmdex
