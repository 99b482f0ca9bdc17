#include "mapping/document_writer.hpp"

#include "geometry/centroid.hpp"
#include "geometry/geojson.hpp"

namespace osmdex {
namespace {

void write_shape_fields(const Document& document, Text& out) {
    const Object& object = document.object;
    const Shape& shape = document.geometry();
    if (!shape.empty()) {
        out << R"("centroid":)" << centroid(document.built.shape()) << ',';
    }
    if (object.type != Type::node) {
        const Measures& measures = document.built.measures();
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

} // namespace

void DocumentWriter::write(const Document& document, Text& out) {
    const Object& object = document.object;
    write_shape_fields(document, out << '{');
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

} // namespace osmdex
