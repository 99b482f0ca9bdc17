#include "places/place.hpp"

#include "base/strings.hpp"
#include "osm/tag_values.hpp"

namespace osmdex {

std::optional<Layer> parse_layer(std::string_view name) {
    const auto* found = std::ranges::find(layer_names, name);
    return found != layer_names.end() ? std::optional(static_cast<Layer>(found - layer_names.begin())) : std::nullopt;
}

std::string_view shown_name(const NameTags& names, std::string_view language) {
    // As asked, such as zh-Hant, and then without the region: en for en-GB.
    for (const std::string& code :
         {std::string(language), lower_case(language.substr(0, language.find_first_of("-_")))}) {
        if (const auto translated = names.find("name:" + code); translated != names.end()) {
            return translated->second;
        }
    }
    for (const char* key :
         {"name", "addr:housename", "int_name", "loc_name", "reg_name", "official_name", "brand", "name:en"}) {
        if (const auto found = names.find(key); found != names.end()) {
            return found->second;
        }
    }
    return names.empty() ? std::string_view() : names.begin()->second;
}

std::string Place::document_id() const {
    return fmt::format("{}{}{}", "NWR"[static_cast<size_t>(object.type)], object.id,
                       part > 0 ? fmt::format(".{}", part) : "");
}

std::string Place::address_line(std::string_view language) const {
    std::string line;
    const auto add = [&](std::string_view first, std::string_view second) {
        if (!first.empty() || !second.empty()) {
            line += fmt::format("{}{}{}{}", line.empty() ? "" : ", ", first, first.empty() || second.empty() ? "" : " ",
                                second);
        }
    };
    const auto name = [&](Layer of) { return address.contains(of) ? shown_name(address.at(of), language) : ""; };
    add(street, housenumber);
    add(name(Layer::district), "");
    add(postcode, name(Layer::city));
    add(address.contains(Layer::city) ? "" : name(Layer::county), "");
    add(name(Layer::state), "");
    add(name(Layer::country), "");
    return line;
}

void add_names(NameTags& names, const NameTags& others) {
    constexpr size_t longest_list = 2000;
    for (const auto& [key, value] : others) {
        if (names.try_emplace(key, value).first->second == value) {
            continue;
        }
        for (const std::string_view item : items_in(value)) {
            std::string& list = names["alt_name"];
            if (list.size() < longest_list && !std::ranges::contains(items_in(list), item)) {
                list.append(list.empty() ? "" : ";").append(item);
            }
        }
    }
}

std::optional<std::string> parse_country_code(std::string_view text) {
    std::string code;
    std::ranges::transform(text, std::back_inserter(code), [](unsigned char c) { return std::toupper(c); });
    const auto is_letter = [](char c) { return c >= 'A' && c <= 'Z'; };
    return code.size() == 2 && std::ranges::all_of(code, is_letter) ? std::optional(code) : std::nullopt;
}

} // namespace osmdex
