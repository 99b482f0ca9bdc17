#include "base/json.hpp"

#include "base/error.hpp"

namespace osmdex {
namespace {

/// Found before parsing, as the library copies and prints by recursion.
bool nests_deeper_than(std::string_view text, int most) {
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.size() && depth <= most; ++i) {
        const char c = text[i];
        if (c == '\\') {
            ++i;
        } else if (c == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
        }
    }
    return depth > most;
}

} // namespace

Json parse_json(std::string_view text, std::string_view source) {
    constexpr int deepest = 100;
    if (nests_deeper_than(text, deepest)) {
        fail("{}: JSON is nested more than {} deep", source, deepest);
    }
    try {
        return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail("{}: not valid JSON: {}", source, reason.substr(reason.find("] ") + 2, 200));
    }
}

const Json& json_at(const Json& document, std::string_view pointer) {
    static const Json absent;
    const Json::json_pointer path{std::string(pointer)};
    return document.contains(path) ? document[path] : absent;
}

} // namespace osmdex
