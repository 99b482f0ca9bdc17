#include "mapping/document_writer.hpp"

#include "geometry/centroid.hpp"
#include "geometry/geojson.hpp"
#include "geometry/label_point.hpp"
#include "names/importance.hpp"
#include "names/name_keys.hpp"
#include "osm/tag_values.hpp"

namespace osmdex {
namespace {

void write_shape_fields(const Document& document, Text& out) {
    const Object& object = document.object;
    const Shape& shape = document.geometry();
    if (!shape.empty()) {
        const Location centre = centroid(document.built.shape());
        out << R"("centroid":)" << centre << ',';
        if (const Location label = object.type == Type::node ? centre : label_point(shape, centre); label != centre) {
            out << R"("labelPoint":)" << label << ',';
        }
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
    out << R"({"osmType":")" << name_of(object.type) << R"(","osmId":)" << object.id << ',';
    write_shape_fields(document, out);
    if (!document.fields.empty()) {
        out << R"("fields":{)";
        for (Separator comma; const Field& field : document.fields) {
            out << comma << Quoted{field.name} << ':' << field;
        }
        out << "},";
    }
    if (m_metadata == Metadata::include) {
        write_metadata(object, "", out);
    }
    if (object.tags.empty()) {
        out << R"("tags":{}})";
    } else {
        write_tags(object.tags, out);
        if (Words terms = name_terms(object); !terms.empty()) {
            out << R"(,"nameTerms":)" << Quoted{terms_text(std::move(terms))} << R"(,"importance":)"
                << Rounded{importance_of(object, document.built.measures().area)};
        }
        out << '}';
    }
}

void DocumentWriter::write_tags(std::span<const Tag> tags, Text& out) {
    const RepeatedKeys repeated(tags);
    m_without_field.clear();
    m_numbers.clear();
    out << R"("tags":{)";
    Separator comma;
    for (size_t i = 0; i < tags.size(); ++i) {
        const Tag& tag = tags[i];
        const bool has_field = !repeated.at(i) && m_fields->contains(tag.key);
        if (has_field || (!repeated.at(i) && fits_in_tags(tag.key))) {
            out << comma << Quoted{tag.key} << ':' << Quoted{tag.value};
        }
        if (const auto number =
                !repeated.at(i) && m_number_keys->contains(tag.key) ? number_in(tag.key, tag.value) : std::nullopt) {
            m_numbers.emplace_back(tag.key, *number);
        }
        if (!has_field) {
            m_without_field.push_back(tag);
        }
    }
    write_tag_list("otherTags", m_without_field, out << '}');
    if (!m_numbers.empty()) {
        out << R"(,"numbers":{)";
        for (Separator between; const auto& [key, number] : m_numbers) {
            out << between << Quoted{key} << ':' << fmt::to_string(number);
        }
        out << '}';
    }
    std::erase_if(m_without_field, [](const Tag& tag) { return !feeds_names(tag.key); });
    if (!m_without_field.empty()) {
        out << R"(,"names":[)";
        for (Separator between; const Tag& tag : m_without_field) {
            out << between << Quoted{tag.value};
        }
        out << ']';
    }
}

} // namespace osmdex
