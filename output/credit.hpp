#pragma once

#include <fmt/format.h>
#include <string_view>

namespace osmdex {

inline constexpr std::string_view data_credit = "© OpenStreetMap contributors, ODbL";
inline constexpr std::string_view data_credit_url = "https://www.openstreetmap.org/copyright";

/// The credit as a member of a JSON object.
inline std::string credit_member() {
    return fmt::format(R"("attribution":{{"text":"{}","url":"{}"}})", data_credit, data_credit_url);
}

} // namespace osmdex
