#include "mapping/document.hpp"

#include "base/json.hpp"
#include "geometry/centroid.hpp"
#include "geometry/geojson.hpp"
#include "geometry/measures.hpp"

namespace osmdex {
namespace {

void write_shape_fields(const Object& object, const Shape& shape, Text& out) {
    if (!shape.empty()) {
        out << R"("centroid":)" << centroid(shape) << ',';
    }
    if (object.type != Type::node) {
        const Measures measures = measure(shape);
        out << R"("lengthKm":)" << Rounded{(measures.length + measures.perimeter) / 1e3} << R"(,"areaKm2":)"
            << Rounded{measures.area / 1e6} << ',';
    }
    if (!shape.empty()) {
        write_geometry(shape, TypeNames::lower_case, out << R"("shape":)");
        out << ',';
    }
    if (shape.issue != Issue::none) {
        out << R"("shapeIssue":")" << name_of(shape.issue) << R"(",)";
    }
    // Elsewhere the kind is plain: a node is a point, and a way is a polygon if it has an area.
    if (object.type == Type::relation || (object.type == Type::way && shape.issue != Issue::none)) {
        out << R"("geometryKind":")" << name_of(shape.kind) << R"(",)";
    }
}

bool turn_into_outline(nlohmann::ordered_json& geometry) {
    if (geometry["type"] == "geometrycollection") {
        auto& pieces = geometry["geometries"];
        return std::count_if(pieces.begin(), pieces.end(), turn_into_outline) > 0;
    }
    if (geometry["type"] != "polygon" && geometry["type"] != "multipolygon") {
        return false;
    }
    auto rings = geometry["coordinates"];
    if (geometry["type"] == "multipolygon") {
        rings.clear();
        for (const auto& polygon : geometry["coordinates"]) {
            rings.insert(rings.end(), polygon.begin(), polygon.end());
        }
    }
    geometry["type"] = rings.size() == 1 ? "linestring" : "multilinestring";
    geometry["coordinates"] = rings.size() == 1 ? rings[0] : rings;
    return true;
}

} // namespace

void DocumentWriter::write(const Object& object, const Shape& shape, Text& out) {
    write_shape_fields(object, shape, out << '{');
    if (m_metadata == Metadata::include) {
        write_metadata(object, "", out);
    }
    if (object.tags.empty()) {
        out << R"("tags":{}})";
    } else {
        write_tags(object.tags, out);
        out << '}';
    }
}

void DocumentWriter::write_tags(std::span<const Tag> tags, Text& out) {
    const RepeatedKeys repeated(tags);
    m_without_field.clear();
    out << R"("tags":{)";
    Separator comma;
    for (size_t i = 0; i < tags.size(); ++i) {
        const Tag& tag = tags[i];
        const bool has_field = !repeated.at(i) && m_fields->contains(tag.key);
        if (has_field || (!repeated.at(i) && fits_in_tags(tag.key))) {
            out << comma << Quoted{tag.key} << ':' << Quoted{tag.value};
        }
        if (!has_field) {
            m_without_field.push_back(tag);
        }
    }
    write_tag_list("otherTags", m_without_field, out << '}');
    std::erase_if(m_without_field, [](const Tag& tag) { return !is_name_key(tag.key); });
    if (!m_without_field.empty()) {
        out << R"(,"names":[)";
        for (Separator between; const Tag& tag : m_without_field) {
            out << between << Quoted{tag.value};
        }
        out << ']';
    }
}

std::optional<std::string> as_outline(std::string_view document) {
    auto parsed = nlohmann::ordered_json::parse(document);
    if (!parsed.contains("shape") || !turn_into_outline(parsed["shape"])) {
        return std::nullopt;
    }
    if (parsed.value("shapeIssue", "") != name_of(Issue::incomplete)) {
        parsed["shapeIssue"] = name_of(Issue::outline);
    }
    parsed.emplace("geometryKind", name_of(Kind::polygon));
    return parsed.dump();
}

} // namespace osmdex
