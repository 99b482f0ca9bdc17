#include "output/page.hpp"

#include "base/markup.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace osmdex {

extern const std::string_view leaflet_css, leaflet_js, page_css, page_js, changeset_js, hits_js;

namespace {

std::string page_end(std::string_view script) {
    return fmt::format("</script>\n<script>{}</script>\n<script>\n{}{}</script>\n</body>\n</html>\n",
                       leaflet_js.substr(0, leaflet_js.find("//# sourceMappingURL")), page_js, script);
}

} // namespace

std::string page_start(std::string_view title) {
    Text page;
    // The policy lets the page load nothing but the background tiles, and those only once they are switched on.
    page << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         << R"(<meta name="viewport" content="width=device-width, initial-scale=1">)" << '\n'
         << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; )"
         << R"(script-src 'unsafe-inline'; img-src data: https://tile.openstreetmap.org">)" << '\n'
         << "<title>" << Escaped{title} << "</title>\n<style>" << leaflet_css << page_css
         << "</style>\n</head>\n<body>\n<aside><h1>" << Escaped{title} << "</h1></aside>\n<main id=\"map\"></main>\n"
         << R"(<script type="application/json" id="data">)";
    return page.str();
}

std::string as_page_data(std::string_view json) {
    // A `</script>` in the data would end the element. JSON has `<` only inside strings, where it can be escaped.
    return boost::replace_all_copy(std::string(json), "<", "\\u003c");
}

std::string hits_page_end() {
    return page_end(hits_js);
}

std::string changeset_page(std::string_view title, std::string_view json) {
    return page_start(title) + as_page_data(json) + page_end(changeset_js);
}

} // namespace osmdex
