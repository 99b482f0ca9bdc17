#pragma once

#include "base/strings.hpp"

#include <cstdint>
#include <unordered_set>

namespace osmdex {

/// The keys that have a field of their own.
using TagFields = std::unordered_set<std::string, StringHash, std::equal_to<>>;

/// How many documents use each key.
using KeyCounts = StringMap<uint64_t>;

/// Whether the key's values feed the `names` field.
inline bool feeds_names(std::string_view key) {
    return key.starts_with("name");
}

/// Whether a server can parse the key as a member of `tags`, even unmapped.
bool fits_in_tags(std::string_view key);

/// Whether the key can name a field that queries then find.
bool can_have_field(std::string_view key);

/// The field with the number in a key's value, if the mapping lists the key under `numberKeys`.
inline std::string number_field(const std::string& key) {
    return "numbers." + key;
}

/// The field with the items of a key's list, if the mapping lists the key under `listKeys`.
inline std::string items_field(const std::string& key) {
    return "tags." + key + ".items";
}

} // namespace osmdex
