#pragma once

#include <string>
#include <string_view>

/// Web pages that need nothing but themselves.
namespace osmdex {

/// The before and after of a changeset, from its real-changesets JSON.
std::string changeset_page(std::string_view title, std::string_view json);

} // namespace osmdex
