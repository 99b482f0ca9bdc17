#include "base/markup.hpp"

namespace osmdex {

Text& operator<<(Text& out, Escaped escaped) {
    const std::string_view text = escaped.text;
    size_t written = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const auto c = static_cast<unsigned char>(text[i]);
        if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\t' || c == '\n' || c == '\r') {
            out << text.substr(written, i - written) << "&#" << unsigned{c} << ';';
            written = i + 1;
        } else if (c < 0x20 || (c == 0xef && (text.substr(i, 3) == "\uFFFE" || text.substr(i, 3) == "\uFFFF"))) {
            out << text.substr(written, i - written) << "\uFFFD"; // XML has no way to write these
            written = i + (c < 0x20 ? 1 : 3);
        }
    }
    return out << text.substr(written);
}

} // namespace osmdex
