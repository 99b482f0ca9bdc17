#include "indexer/queries/searched_indices.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "indexer/client/search.hpp"
#include "indexer/queries/clauses.hpp"
#include "mapping/tag_fields.hpp"

#include "base/strings.hpp"
#include <fnmatch.h>

namespace osmdex {
namespace {

constexpr std::array fields_searched{"otherTags", "names",    "nameTerms", "importance",  "shape",
                                     "centroid",  "lengthKm", "areaKm2",   "geometryKind"};

/// Whether a request uses the field. A request names a field as a key or, in `exists`, as the value of `field`. Text
/// from users appears in neither, so it cannot be mistaken for a field.
bool uses_field(const Json& request, const std::string& field) {
    if (request.is_object() && (request.contains(field) || json_at(request, "/field") == field)) {
        return true;
    }
    return request.is_structured() &&
           std::any_of(request.begin(), request.end(), [&](const Json& part) { return uses_field(part, field); });
}

/// Splits `NAME-TYPE` or `NAME-TYPE-LOAD` into the type, and the name without the load.
std::optional<std::pair<Type, std::string_view>> split_index_name(std::string_view index) {
    for (std::string_view rest = index; rest.contains('-'); rest = rest.substr(0, rest.rfind('-'))) {
        if (const auto type = parse_type(rest.substr(rest.rfind('-') + 1))) {
            return std::pair(*type, index.substr(0, rest.size() + 1));
        }
    }
    return std::nullopt;
}

/// Whether hits include all of the field, given `source`, the `_source` setting of a mapping.
bool keeps_whole(const Json& source, const std::string& field) {
    const auto matches = [&](const Json& pattern) {
        return fnmatch(pattern.get<std::string>().c_str(), field.c_str(), 0) == 0;
    };
    const auto cuts = [&](const Json& pattern) {
        const std::string text = pattern;
        return matches(text.substr(0, text.find('.')));
    };
    const auto holds = [&](const Json& pattern) { return matches(pattern) || pattern == field + ".*"; };
    const Json includes = source.value("includes", Json::array());
    const Json excludes = source.value("excludes", Json::array());
    return source.value("enabled", true) &&
           (includes.empty() || std::any_of(includes.begin(), includes.end(), holds)) &&
           std::none_of(excludes.begin(), excludes.end(), cuts);
}

} // namespace

SearchedIndices::SearchedIndices(Cluster& cluster, const IndexNames& names) : m_cluster(cluster), m_name(names.name()) {
    const HttpReply reply =
        cluster.send({.path = "/" + m_name + "/_field_caps",
                      .query = {{"fields", fmt::format("tags.*.exact,tags.*.items,numbers.*,fields.*,{}",
                                                       fmt::join(fields_searched, ","))},
                                {"include_unmapped", "true"}}});
    require_searched(cluster, m_name, reply);
    const Json capabilities = parse_json(reply.body, cluster.name());
    m_fields = json_at(capabilities, "/fields");
    bool is_own_alias = true;
    for (const std::string index : json_at(capabilities, "/indices")) {
        const Type type = type_in(index);
        m_prefixes[type].emplace(split_index_name(index)->second);
        is_own_alias = is_own_alias && index.starts_with(names.alias(name_of(type)));
    }
    for (const Type type : all_types) {
        if (is_own_alias && m_prefixes[type].empty()) {
            fail("\"{0}\" at {1} lacks its index of {2}s, or that is not available, so an answer would be partial; put "
                 "it back under the alias {0}, or import again with --replace",
                 m_name, cluster.name(), name_of(type));
        }
    }
}

void SearchedIndices::fail_as_foreign(std::string_view index) const {
    fail("the index {} was not made by `osmdex import --index {}`", index, m_name);
}

Type SearchedIndices::type_in(std::string_view index) const {
    const auto parts = split_index_name(index);
    if (!parts) {
        fail_as_foreign(index);
    }
    return parts->first;
}

ObjectId SearchedIndices::object_in(std::string_view index, std::string_view id) const {
    const auto number = parse_number<Id>(id);
    if (!number) {
        fail_as_foreign(index);
    }
    return {type_in(index), *number};
}

Json SearchedIndices::of_any_type() const {
    return clause::any_of({of_type(Type::node), of_type(Type::way), of_type(Type::relation)});
}

Json SearchedIndices::of_type(Type type) const {
    std::vector<Json> clauses;
    for (const std::string& prefix : m_prefixes[type]) {
        clauses.push_back({{prefix.ends_with('-') ? "prefix" : "term", {{"_index", prefix}}}});
    }
    return clause::any_of(clauses);
}

std::string SearchedIndices::field_of_key(const std::string& key) const {
    const std::string field = "tags." + key;
    return !can_have_field(key) ? "" : (m_fields.contains(field + ".exact") ? field + ".exact" : field);
}

bool SearchedIndices::has_field(const std::string& field) const {
    const auto is_searchable = [](const Json& type) { return type.value("searchable", false); };
    return m_fields.contains(field) && std::all_of(m_fields[field].begin(), m_fields[field].end(), is_searchable);
}

void SearchedIndices::require_types(const Filter& filter) const {
    std::vector<std::string_view> missing;
    bool has_any = false;
    for (const Type type : all_types) {
        has_any = has_any || (filter.allows(type) && !m_prefixes[type].empty());
        if (filter.allows(type) && m_prefixes[type].empty()) {
            missing.push_back(name_of(type));
        }
    }
    if (!missing.empty()) {
        const std::string gap =
            fmt::format("the alias \"{}\" has no index of {}s", m_name, fmt::join(missing, "s or "));
        if (!has_any) {
            fail("{}, so it cannot answer this query", gap);
        }
        log::warning("{}, so the answer has none", gap);
    }
}

void SearchedIndices::require_searchable(const Json& request) const {
    for (const std::string field : fields_searched) {
        // A server can still sort by a point that it does not index.
        const auto is_usable = [&](const Json& type) {
            return type.value("searchable", false) || (field == "centroid" && type.value("type", "") != "unmapped");
        };
        const Json types = m_fields.contains(field) ? m_fields[field] : Json::object();
        if ((types.empty() || !std::all_of(types.begin(), types.end(), is_usable)) && uses_field(request, field)) {
            fail("this query searches the field {}, which the mapping of \"{}\" does not index; import again with a "
                 "--mapping that does",
                 field, m_name);
        }
    }
}

void SearchedIndices::require_stored(const std::vector<std::string>& fields) const {
    if (!m_sources) {
        m_sources =
            m_cluster.call({.path = "/" + m_name + "/_mapping", .query = {{"filter_path", "**.mappings._source"}}},
                           "read the mapping of " + m_name);
    }
    for (const Json& index : *m_sources) {
        for (const std::string& field : fields) {
            if (const Json& source = json_at(index, "/mappings/_source");
                source.is_object() && !keeps_whole(source, field)) {
                fail("this query reads the field {} of its hits, which the mapping of \"{}\" leaves out of _source; "
                     "import again with a --mapping that keeps it",
                     field, m_name);
            }
        }
    }
}

} // namespace osmdex
