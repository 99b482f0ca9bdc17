#pragma once

#include "base/error.hpp"
#include "geometry/feature.hpp"

// A reply of an unexpected form must be an error, not undefined behaviour.
#define RAPIDJSON_ASSERT(condition) ((condition) ? void() : ::osmdex::fail("the server's reply has an unexpected form"))
#define RAPIDJSON_ASSERT_THROWS
#define RAPIDJSON_PARSE_DEFAULT_FLAGS kParseFullPrecisionFlag
// RapidJSON 1.1.0 has a fault in a template member that nothing uses.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wtemplate-body"
#include <rapidjson/document.h>
#pragma GCC diagnostic pop

namespace osmdex {

/// Large replies are parsed in place, by RapidJSON.
using JsonView = rapidjson::Value;

inline std::string_view text_of(const JsonView& value) {
    return {value.GetString(), value.GetStringLength()};
}

/// Null if the object has no such member.
inline const JsonView* member_of(const JsonView& object, const char* name) {
    const auto found = object.FindMember(name);
    return found == object.MemberEnd() ? nullptr : &found->value;
}

/// Turns documents back into what DocumentWriter was given.
class DocumentReader {
public:
    /// The result points into `document`, and holds until the next call.
    Feature& read(ObjectId id, const JsonView& document);

private:
    void read_tags(const JsonView& document);
    void read_fields(const JsonView& document);

    void read_piece(Kind kind, const JsonView& coordinates);
    void read_path(Part::Role role, const JsonView& positions);

    Feature m_feature;
    std::vector<Tag> m_tags;
    std::vector<Location> m_path;
};

} // namespace osmdex
