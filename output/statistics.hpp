#pragma once

#include "history/statistics.hpp"

namespace osmdex {

std::string statistics_table(const Statistics& statistics);
std::string statistics_csv(const Statistics& statistics);
/// In the shape of the ohsome API's replies.
std::string statistics_json(const Statistics& statistics);
/// Lines over time or, for one time, bars.
std::string statistics_svg(const Statistics& statistics);

/// Writes an item as a GeoJSON feature, with the ohsome API's properties.
void write_row(const EntitySnapshot& snapshot, Text& out);
void write_row(const Contribution& contribution, Text& out);

} // namespace osmdex
