#include "osm/properties.hpp"

#include "base/time.hpp"

namespace osmdex {

void write_tag_list(std::string_view name, std::span<const Tag> tags, Text& out) {
    if (!tags.empty()) {
        out << ",\"" << name << "\":[";
        for (Separator comma; const Tag& tag : tags) {
            out << comma << Quoted{std::string(tag.key).append("=").append(tag.value)};
        }
        out << ']';
    }
}

RepeatedKeys::RepeatedKeys(std::span<const Tag> tags) {
    // Keys mostly come sorted, which settles it at once.
    if (std::ranges::adjacent_find(tags, std::greater_equal{}, &Tag::key) == tags.end()) {
        return;
    }
    thread_local std::vector<std::pair<std::string_view, size_t>> keys;
    keys.clear();
    for (const Tag& tag : tags) {
        keys.emplace_back(tag.key, keys.size());
    }
    std::ranges::sort(keys);
    for (size_t i = 1; i < keys.size(); ++i) {
        if (keys[i].first == keys[i - 1].first) {
            m_repeats.resize(tags.size());
            m_repeats[keys[i].second] = true;
        }
    }
}

void write_metadata(const Object& object, std::string_view prefix, Text& out) {
    const auto field = [&](std::string_view name, bool known, const auto& value) {
        if (known) {
            out << '"' << prefix << name << "\":" << value << ',';
        }
    };
    field("version", object.version != 0, object.version);
    field("timestamp", object.timestamp != 0, Quoted{format_time(object.timestamp)});
    field("changeset", object.changeset != 0, object.changeset);
    field("uid", object.uid != 0, object.uid);
    field("user", !object.user.empty(), Quoted{object.user});
}

} // namespace osmdex
