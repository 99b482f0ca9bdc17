#include "mapping/document_reader.hpp"

#include "base/time.hpp"
#include "geometry/geojson_pieces.hpp"
#include "mapping/tag_fields.hpp"

namespace osmdex {
namespace {

struct ViewAccess {
    static const JsonView& member(const JsonView& object, const char* name) { return object[name]; }
    static auto items(const JsonView& list) { return list.GetArray(); }
    static std::string_view text(const JsonView& value) { return text_of(value); }
    static bool is_null(const JsonView& value) { return value.IsNull(); }
};

Location read_position(const JsonView& position) {
    return Location::from_degrees(position[0].GetDouble(), position[1].GetDouble());
}

template <typename Value, size_t Count>
Value read_name(const JsonView& document, const char* field, const std::array<Value, Count>& values, Value otherwise) {
    const JsonView* name = member_of(document, field);
    const auto found =
        std::ranges::find_if(values, [&](Value v) { return name != nullptr && text_of(*name) == name_of(v); });
    return found == values.end() ? otherwise : *found;
}

/// The server was sent the outline of a polygon that it refused. Its rings still run the way that they did.
void restore_rings(Shape& shape) {
    for (Part& part : shape.parts) {
        const Points path = shape.points_of(part);
        if (path.size() >= 4 && path.front() == path.back()) {
            part.role = signed_area(path) > 0 || &part == shape.parts.data() ? Part::shell : Part::hole;
        }
    }
}

/// A tag is missing from `tags` only if its key is a repeat or cannot stand there, which tells at which `=` it ends.
Tag split_unlisted(std::string_view pair, std::span<const Tag> known) {
    size_t end = pair.find('=');
    while (fits_in_tags(pair.substr(0, end)) && !std::ranges::contains(known, pair.substr(0, end), &Tag::key) &&
           pair.find('=', end + 1) != std::string_view::npos) {
        end = pair.find('=', end + 1);
    }
    return {pair.substr(0, end), pair.substr(end + 1)};
}

} // namespace

Feature& DocumentReader::read(ObjectId id, const JsonView& document) {
    const auto number = [&](const char* field) {
        const JsonView* value = member_of(document, field);
        return value != nullptr ? value->GetDouble() : 0;
    };
    Object& object = m_feature.object = {};
    object.id = id.id;
    object.type = id.type;
    object.version = static_cast<uint32_t>(number("version"));
    object.changeset = static_cast<uint32_t>(number("changeset"));
    object.uid = static_cast<uint32_t>(number("uid"));
    if (const JsonView* time = member_of(document, "timestamp")) {
        object.time = object.timestamp = static_cast<uint32_t>(parse_time(text_of(*time)).value_or(0));
    }
    if (const JsonView* user = member_of(document, "user")) {
        object.user = text_of(*user);
    }
    read_tags(document);
    read_fields(document);

    const double area = number("areaKm2") * 1e6;
    const double lines = number("lengthKm") * 1e3;
    Shape& shape = m_feature.shape;
    shape.reset(read_name(document, "geometryKind", all_kinds,
                          id.type == Type::node ? Kind::point : (area > 0 ? Kind::polygon : Kind::line)));
    shape.issue = read_name(document, "shapeIssue", all_issues, Issue::none);
    if (const JsonView* geometry = member_of(document, "shape")) {
        for_each_piece<ViewAccess>(*geometry, [&](Kind kind, const JsonView& piece) { read_piece(kind, piece); });
    }
    if (area > 0 && std::ranges::none_of(shape.parts, &Part::is_ring)) {
        restore_rings(shape);
    }
    const bool has_lines = std::ranges::contains(shape.parts, Part::line, &Part::role);
    const double perimeter = area == 0 ? 0 : (has_lines ? measure(shape).perimeter : lines);
    m_feature.measures = {lines - perimeter, perimeter, area};
    const JsonView* centroid = member_of(document, "centroid");
    m_feature.centroid = centroid != nullptr ? read_position(*centroid) : Location{};
    m_feature.distance.reset();
    return m_feature;
}

void DocumentReader::read_fields(const JsonView& document) {
    m_feature.fields.clear();
    if (const JsonView* fields = member_of(document, "fields")) {
        for (const auto& [name, value] : fields->GetObject()) {
            Field& field = m_feature.fields.emplace_back(text_of(name));
            if (value.IsString()) {
                field.value = text_of(value);
            } else if (value.IsBool()) {
                field.value = value.GetBool();
            } else if (value.IsInt64()) {
                field.value = value.GetInt64();
            } else {
                field.value = value.GetDouble();
            }
        }
    }
}

void DocumentReader::read_tags(const JsonView& document) {
    m_tags.clear();
    if (const JsonView* tags = member_of(document, "tags")) {
        for (const auto& tag : tags->GetObject()) {
            m_tags.push_back({text_of(tag.name), text_of(tag.value)});
        }
    }
    // `otherTags` repeats some of those, in their order, and has the tags that cannot stand there.
    const JsonView* others = member_of(document, "otherTags");
    const auto listed = std::ssize(m_tags);
    for (rapidjson::SizeType i = 0, next = 0; others != nullptr && i < others->Size(); ++i) {
        const std::string_view pair = text_of((*others)[i]);
        const auto same = std::find_if(m_tags.begin() + next, m_tags.begin() + listed, [&](const Tag& tag) {
            return pair.size() == tag.key.size() + 1 + tag.value.size() && pair.starts_with(tag.key) &&
                   pair[tag.key.size()] == '=' && pair.ends_with(tag.value);
        });
        if (same != m_tags.begin() + listed) {
            next = static_cast<rapidjson::SizeType>(same - m_tags.begin() + 1);
        } else {
            m_tags.push_back(split_unlisted(pair, m_tags));
        }
    }
    m_feature.object.tags = m_tags;
}

void DocumentReader::read_piece(Kind kind, const JsonView& coordinates) {
    if (kind == Kind::point) {
        m_feature.shape.add(Part::point, std::array{read_position(coordinates)});
    } else if (kind == Kind::line) {
        read_path(Part::line, coordinates);
    } else {
        for (const JsonView& ring : coordinates.GetArray()) {
            read_path(&ring == coordinates.Begin() ? Part::shell : Part::hole, ring);
        }
    }
}

void DocumentReader::read_path(Part::Role role, const JsonView& positions) {
    m_path.clear();
    std::transform(positions.Begin(), positions.End(), std::back_inserter(m_path), read_position);
    RAPIDJSON_ASSERT(!m_path.empty());
    m_feature.shape.add(role, m_path);
}

} // namespace osmdex
