#include "names/name_keys.hpp"

#include "osm/tag_values.hpp"

namespace osmdex {
namespace {

/// Such as `de`, `zh-Hant` or `ja_rm`; also the years of an old name, and the side of a street.
bool qualifies_name(std::string_view suffix) {
    const std::string_view language = suffix.substr(0, suffix.find_first_of("-_"));
    const auto is_made_of = [&](std::string_view text, std::string_view characters) {
        return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
    };
    if (suffix == "left" || suffix == "right" || is_made_of(suffix, "0123456789-")) {
        return true;
    }
    return (language.size() == 2 || language.size() == 3) && is_made_of(language, "abcdefghijklmnopqrstuvwxyz") &&
           !suffix.contains(':') && language != "ref" && language != "url";
}

} // namespace

bool holds_name(std::string_view key) {
    constexpr std::array<std::string_view, 11> name_keys{"name",       "alt_name",  "old_name", "official_name",
                                                         "short_name", "long_name", "int_name", "loc_name",
                                                         "nat_name",   "reg_name",  "nickname"};
    if (key == "addr:housename") {
        return true;
    }
    const size_t colon = key.find(':');
    std::string_view stem = key.substr(0, colon);
    if (stem.size() > 2 && stem[stem.size() - 2] == '_' && is_number(stem.substr(stem.size() - 1))) {
        stem.remove_suffix(2); // as in name_1
    }
    return (stem == "brand" || std::ranges::contains(name_keys, stem)) &&
           (colon == std::string_view::npos || qualifies_name(key.substr(colon + 1)));
}

std::vector<Words> names_in(std::string_view value) {
    std::vector<Words> names;
    for (const std::string_view item : items_in(value)) {
        if (Words words = words_of(item); !words.empty()) {
            names.push_back(std::move(words));
        }
    }
    return names;
}

void add_name_terms(std::string_view value, Words& terms) {
    for (const Words& name : names_in(value)) {
        add_terms(name, terms);
        terms.push_back(whole_term(name));
    }
}

Words name_terms(const Object& object) {
    Words terms;
    for (const Tag& tag : object.tags) {
        if (holds_name(tag.key)) {
            add_name_terms(tag.value, terms);
        }
    }
    return terms;
}

} // namespace osmdex
