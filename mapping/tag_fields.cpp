#include "mapping/tag_fields.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

namespace osmdex {
namespace {

/// What Java counts as white space or a control character, and the no-break spaces.
bool is_blank(char32_t c) {
    return c <= 0x20 || (c >= 0x7f && c <= 0xa0) || c == 0x1680 || c == 0x180e || (c >= 0x2000 && c <= 0x200a) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000;
}

} // namespace

bool fits_in_tags(std::string_view key) {
    return !key.contains('.') &&
           !std::ranges::all_of(boost::locale::conv::utf_to_utf<char32_t>(key.begin(), key.end()), is_blank);
}

bool can_have_field(std::string_view key) {
    // Queries read a star in a field's name as a pattern.
    return fits_in_tags(key) && std::ranges::none_of(key, [](unsigned char c) { return c == '*' || c < 0x20; });
}

} // namespace osmdex
