#pragma once

#include "base/file.hpp"
#include "base/json.hpp"
#include "mapping/tag_fields.hpp"

#include <vector>

namespace osmdex {

/// The settings and mapping of the indices. It applies the dynamic templates itself: a server that discovers
/// fields is six times slower, and rejects documents at its field limit.
class IndexMapping {
public:
    /// The default, with `overrides` merged over it. `source` names them in errors.
    IndexMapping(const Json& overrides, std::string_view source);
    IndexMapping() : IndexMapping(Json::object(), "the default mapping") {}

    static IndexMapping from_file(const Path& path);

    const Json& overrides() const { return m_overrides; }

    /// The keys whose numbers documents have in `numbers`.
    const TagFields& number_keys() const { return m_number_keys; }

    /// For adding fields to an index that was made before there were lists, and so has no analyzer for them.
    void forget_list_keys() { m_list_keys.clear(); }

    /// Adds the fields of a script, as a server's mapping has them.
    void set_script_fields(Json fields) { m_script_fields = std::move(fields); }

    /// The fields for a new index: the keys that the mapping names, then the most used ones, leaving room for later.
    TagFields choose_fields(const KeyCounts& counts) const;

    /// Those of the keys that an index has never seen which get a field beside `present`.
    TagFields choose_more_fields(const TagFields& present, const KeyCounts& new_keys) const;

    /// The body of a request that creates an index.
    Json index_body(const TagFields& fields) const;

    /// The body of a request that adds fields to an index.
    Json fields_body(const TagFields& fields) const;

private:
    struct Template {
        Json conditions;
        Json mapping;
    };

    /// Null if the key gets no field.
    Json field_for(const std::string& key) const;
    TagFields fill(const TagFields& present, const KeyCounts& counts, size_t budget) const;

    Json m_overrides;
    Json m_body;
    Json m_named_fields;
    TagFields m_number_keys;
    TagFields m_list_keys;
    Json m_script_fields;
    std::vector<Template> m_templates;
    size_t m_field_limit = 0;
};

} // namespace osmdex
