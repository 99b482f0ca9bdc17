#include "changesets/formats.hpp"

#include <set>

namespace osmdex {
namespace {

/// The keys that say what an object is. OSMCha lists them for every object in a changeset, changed or not.
bool is_main_key(std::string_view key) {
    static const std::set<std::string_view> keys{
        "aerialway",        "aeroway", "amenity",  "barrier",  "boundary", "building", "highway", "historic",
        "landuse",          "leisure", "man_made", "military", "natural",  "office",   "place",   "power",
        "public_transport", "railway", "route",    "shop",     "tourism",  "waterway"};
    return keys.contains(key);
}

class TagSummary {
public:
    void add_differences(const Object& before, const Object& after) {
        const auto old_values = values_of(before);
        const auto new_values = values_of(after);
        for (const auto& [own, other] : {std::pair{&new_values, &old_values}, {&old_values, &new_values}}) {
            for (const auto& [key, value] : *own) {
                if (const auto same = other->find(key); same == other->end() || same->second != value) {
                    add({key, value});
                }
            }
        }
    }

    void add_main_tags(const Object& object) {
        for (const auto& [key, value] : values_of(object)) {
            if (is_main_key(key)) {
                add({key, value});
            }
        }
    }

    std::string json() const { return m_values.dump(); }

private:
    static std::map<std::string_view, std::string_view> values_of(const Object& object) {
        std::map<std::string_view, std::string_view> values;
        for (const Tag& tag : object.tags) {
            values.emplace(tag.key, tag.value);
        }
        return values;
    }

    void add(Tag tag) {
        if (m_seen.insert(tag).second) {
            m_values[std::string(tag.key)].push_back(tag.value);
        }
    }

    std::set<Tag> m_seen;
    Json m_values = Json::object();
};

} // namespace

std::string tag_changes(const Changeset& changeset) {
    TagSummary summary;
    for (const Action action : {Action::modify, Action::create, Action::remove}) {
        for (const Element& element : changeset.elements) {
            if (element.action != action) {
                continue;
            }
            if (action == Action::modify) {
                summary.add_differences(*element.before.object, *element.after.object);
            }
            if (action != Action::remove) {
                summary.add_main_tags(*element.after.object);
            }
            if (action != Action::create) {
                summary.add_main_tags(*element.before.object);
            }
        }
    }
    return summary.json();
}

} // namespace osmdex
