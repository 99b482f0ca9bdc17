#pragma once

#include <string_view>

namespace osmdex {

inline constexpr std::string_view data_credit = "© OpenStreetMap contributors, ODbL";
inline constexpr std::string_view data_credit_url = "https://www.openstreetmap.org/copyright";

} // namespace osmdex
