#include "output/page.hpp"

#include "base/markup.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace osmdex {

extern const std::string_view leaflet_css, leaflet_js, page_css, page_js, changeset_js;

namespace {

std::string map_page(std::string_view title, std::string_view json, std::string_view script) {
    Text page;
    // The policy lets the page load nothing but the background tiles, and those only once they are switched on.
    page << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         << R"(<meta name="viewport" content="width=device-width, initial-scale=1">)" << '\n'
         << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; )"
         << R"(script-src 'unsafe-inline'; img-src data: https://tile.openstreetmap.org">)" << '\n'
         << "<title>" << Escaped{title} << "</title>\n<style>" << leaflet_css << page_css
         << "</style>\n</head>\n<body>\n"
         << "<aside><h1>" << Escaped{title}
         << "</h1></aside>\n<main id=\"map\"></main>\n"
         // In JSON a < can only be inside a string, where the escape means the same and cannot end the element.
         << R"(<script type="application/json" id="data">)"
         << boost::replace_all_copy(std::string(json), "<", "\\u003c") << "</script>\n<script>"
         << leaflet_js.substr(0, leaflet_js.find("//# sourceMappingURL")) << "</script>\n<script>\n"
         << page_js << script << "</script>\n</body>\n</html>\n";
    return page.str();
}

} // namespace

std::string changeset_page(std::string_view title, std::string_view json) {
    return map_page(title, json, changeset_js);
}

} // namespace osmdex
