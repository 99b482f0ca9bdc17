#pragma once

#include <string>
#include <string_view>

/// Self-contained web pages, with their scripts, styles and data inline.
namespace osmdex {

/// A map page is `page_start`, JSON that has gone through `as_page_data`, and one of the ends.
std::string page_start(std::string_view title);
std::string as_page_data(std::string_view json);

/// Ends a page whose data is a GeoJSON feature collection.
std::string hits_page_end();

/// The before and after of a changeset, from its real-changesets JSON.
std::string changeset_page(std::string_view title, std::string_view json);

} // namespace osmdex
