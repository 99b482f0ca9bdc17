#include "mapping/index_mapping.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fnmatch.h>

#include <set>

namespace osmdex {

extern const std::string_view default_mapping_json;

namespace {

constexpr auto limit_setting = "index.mapping.total_fields.limit";

/// Servers take a setting nested or dotted, with or without `index.`. One spelling lets an override replace a default.
void flatten_settings(const Json& settings, const std::string& prefix, Json& flat) {
    for (const auto& [name, value] : settings.items()) {
        const std::string path = prefix + name;
        if (value.is_object()) {
            flatten_settings(value, path + ".", flat);
        } else {
            flat[path.starts_with("index.") ? path : "index." + path] = value;
        }
    }
}

/// Takes an index body, or the mappings alone.
Json as_index_body(const Json& given) {
    if (!given.is_object()) {
        fail("it must be a JSON object");
    }
    const bool bare = given.contains("properties") || given.contains("dynamic_templates");
    Json body = {{"settings", Json::object()}, {"mappings", bare ? given : given.value("mappings", Json::object())}};
    if (!bare) {
        for (const auto& [name, value] : given.items()) {
            if ((name == "numberKeys" || name == "listKeys") && (value.is_array() || value.is_null())) {
                body[name] = value;
            } else if ((name != "settings" && name != "mappings") || !value.is_object()) {
                fail(
                    R"(unexpected "{}"; it may hold the objects "settings" and "mappings", and the lists "numberKeys" and "listKeys")",
                    name);
            }
        }
        flatten_settings(given.value("settings", Json::object()), "", body["settings"]);
    }
    // `tags.KEY` is a way to write `tags: {properties: {KEY}}`.
    const Json properties = body["mappings"].value("properties", Json::object());
    for (const auto& [name, field] : properties.items()) {
        if (name.starts_with("tags.")) {
            body["mappings"]["properties"].erase(name);
            body["mappings"]["properties"]["tags"]["properties"][name.substr(5)] = field;
        }
    }
    return body;
}

/// Takes a list of keys out of an index body, as a server does not know it.
TagFields take_keys(Json& body, const char* list) {
    TagFields keys;
    for (const Json& key : body.value(list, Json::array())) {
        if (!key.is_string() || !can_have_field(key.get<std::string>())) {
            fail("{}: the key {} cannot have a field", list, key.dump());
        }
        keys.insert(key.get<std::string>());
    }
    body.erase(list);
    return keys;
}

size_t count_fields(const Json& field) {
    size_t count = 1;
    for (const char* group : {"properties", "fields"}) {
        for (const Json& child : field.value(group, Json::object())) {
            count += count_fields(child);
        }
    }
    return count;
}

/// A tag's value is free text, so a typed field must pass over what it cannot parse rather than lose the document.
void make_lenient(Json& field, const std::string& what) {
    static const std::set<std::string> textual{"keyword", "text", "wildcard", "match_only_text", "search_as_you_type"};
    static const std::set<std::string> typed{"long",          "integer", "short",      "byte",
                                             "double",        "float",   "half_float", "scaled_float",
                                             "unsigned_long", "date",    "date_nanos", "ip"};
    const std::string type = field.value("type", "");
    if (typed.contains(type)) {
        field["ignore_malformed"] = true;
    } else if (!textual.contains(type)) {
        fail(R"({} has the type "{}", which would reject documents; use a keyword, text, number, date or ip type)",
             what, type);
    }
    if (field.contains("fields")) {
        for (Json& child : field["fields"]) {
            make_lenient(child, what);
        }
    }
}

bool matches_any(const Json& patterns, const std::string& text) {
    return std::any_of(patterns.begin(), patterns.end(), [&](const Json& pattern) {
        std::string glob = pattern;
        for (const char* special : {"\\", "?", "["}) { // only the star is special to the servers
            boost::replace_all(glob, special, std::string("\\") + special);
        }
        return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
    });
}

bool template_applies(const Json& conditions, const std::string& key) {
    bool applies = true;
    for (const auto& [name, patterns] : conditions.items()) {
        const std::string subject =
            name.starts_with("path_") ? "tags." + key : (name.ends_with("_type") ? "string" : key);
        if (name != "match" && name != "unmatch" && name != "path_match" && name != "path_unmatch" &&
            name != "match_mapping_type") {
            fail(R"(the template condition "{}" is not supported; use match, unmatch, path_match or path_unmatch)",
                 name);
        }
        applies = applies && matches_any(patterns, subject) != name.ends_with("unmatch");
    }
    return applies;
}

} // namespace

IndexMapping::IndexMapping(const Json& overrides, std::string_view source) : m_overrides(overrides) {
    try {
        m_body = as_index_body(Json::parse(default_mapping_json));
        m_body.merge_patch(as_index_body(overrides));
        m_number_keys = take_keys(m_body, "numberKeys");
        m_list_keys = take_keys(m_body, "listKeys");
        Json& mappings = m_body["mappings"];
        for (const Json& named : mappings.value("dynamic_templates", Json::array())) {
            for (Json conditions : named) {
                Json mapping = conditions.at("mapping");
                conditions.erase("mapping");
                if (mapping.value("type", "{dynamic_type}") == "{dynamic_type}") {
                    mapping["type"] = "text";
                }
                make_lenient(mapping, "a dynamic template");
                template_applies(conditions, ""); // finds a faulty condition now
                m_templates.push_back({conditions, mapping});
            }
        }
        mappings.erase("dynamic_templates");
        Json& tags = mappings["properties"]["tags"];
        m_named_fields = tags.value("properties", Json::object());
        for (const auto& [key, field] : m_named_fields.items()) {
            if (!can_have_field(key)) {
                fail(R"(the key "{}" cannot have a field; search for it in otherTags)", key);
            }
            make_lenient(field, "tags." + key);
        }
        mappings["dynamic"] = false;
        tags = {{"type", "object"}, {"dynamic", false}};
        const Json limit = m_body["settings"].value(limit_setting, Json());
        const auto number = parse_number<size_t>(limit.is_string() ? limit.get<std::string>() : limit.dump());
        if (!number) {
            fail("{} must be a whole number, not {}", limit_setting, limit.dump());
        }
        m_field_limit = *number;
    } catch (const std::exception& error) {
        fail("{}: not a usable mapping: {}", source, error.what());
    }
}

IndexMapping IndexMapping::from_file(const Path& path) {
    return IndexMapping(parse_json(read_text_file(path), path.string()), path.string());
}

Json IndexMapping::field_for(const std::string& key) const {
    Json field = m_named_fields.value(key, Json());
    if (field.is_null() && can_have_field(key)) {
        const auto found = std::ranges::find_if(
            m_templates, [&](const Template& candidate) { return template_applies(candidate.conditions, key); });
        field = found == m_templates.end() ? Json() : found->mapping;
    }
    if (m_list_keys.contains(key)) {
        field = field.is_null() ? Json{{"type", "keyword"}} : field;
        // Only a text field can be split into items. It needs `fielddata` to be aggregated.
        field["fields"]["items"] = {
            {"type", "text"}, {"analyzer", "items"}, {"index_options", "docs"}, {"norms", false}, {"fielddata", true}};
    }
    // A field that may pass over a value, or change it, gets a twin that does neither.
    const bool exact = field.is_null() || (field["type"] == "keyword" && !field.contains("normalizer") &&
                                           !field.contains("ignore_above") && !field.contains("index"));
    if (!exact) {
        field["fields"]["exact"] = {{"type", "keyword"}};
    }
    if (!field.is_null() && feeds_names(key)) {
        Json& targets = field["copy_to"];
        targets = targets.is_string() ? Json::array({targets}) : targets;
        if (std::find(targets.begin(), targets.end(), "names") == targets.end()) {
            targets.push_back("names");
        }
    }
    return field;
}

TagFields IndexMapping::fill(const TagFields& present, const KeyCounts& counts, size_t budget) const {
    size_t used = count_fields(index_body(present)["mappings"]);
    std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
    std::ranges::sort(
        ranked, [](const auto& a, const auto& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });
    TagFields added;
    for (const auto& [key, count] : ranked) {
        if (used >= budget) {
            break;
        }
        const Json field = present.contains(key) ? Json() : field_for(key);
        if (!field.is_null() && used + count_fields(field) <= budget) {
            used += count_fields(field);
            added.insert(key);
        }
    }
    return added;
}

TagFields IndexMapping::choose_fields(const KeyCounts& counts) const {
    TagFields fields = m_list_keys;
    for (const auto& [key, field] : m_named_fields.items()) {
        fields.insert(key);
    }
    fields.merge(fill(fields, counts, m_field_limit * 8 / 10));
    return fields;
}

TagFields IndexMapping::choose_more_fields(const TagFields& present, const KeyCounts& new_keys) const {
    constexpr size_t reserve = 20; // some servers count their own metadata fields against the limit
    return fill(present, new_keys, m_field_limit - std::min(m_field_limit, reserve));
}

Json IndexMapping::index_body(const TagFields& fields) const {
    Json body = m_body;
    Json& properties = body["mappings"]["properties"];
    properties["tags"] = fields_body(fields)["properties"]["tags"];
    for (const std::string& key : m_number_keys) {
        properties["numbers"]["properties"][key] = {{"type", "double"}};
    }
    if (!m_script_fields.empty()) {
        properties["fields"]["properties"] = m_script_fields;
    }
    return body;
}

Json IndexMapping::fields_body(const TagFields& fields) const {
    Json tags = m_body["mappings"]["properties"]["tags"];
    tags["properties"] = Json::object();
    for (const std::string& key : fields) {
        tags["properties"][key] = field_for(key);
    }
    return {{"properties", {{"tags", std::move(tags)}}}};
}

} // namespace osmdex
