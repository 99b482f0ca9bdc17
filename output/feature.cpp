#include "output/feature.hpp"

#include "geometry/geojson.hpp"
#include "output/credit.hpp"

namespace osmdex {

namespace {

std::string feature_collection_start() {
    return R"({"type":"FeatureCollection",)" + credit_member() + R"(,"features":[)";
}

} // namespace

void FeatureCollectionWriter::write(std::string_view features) {
    if (!features.empty() && !std::exchange(m_has_begun, true)) {
        m_sink(feature_collection_start());
        features.remove_prefix(1); // the comma
    }
    m_sink(features);
}

void FeatureCollectionWriter::finish(bool truncated) const {
    m_sink((m_has_begun ? "" : feature_collection_start()) + (truncated ? "\n],\"truncated\":true}\n" : "\n]}\n"));
}

void write_feature(const Object& object, const Shape& shape, Metadata metadata, Text& out, std::string_view more) {
    const std::string_view type = name_of(object.type);
    out << R"({"type":"Feature","id":")" << type << '/' << object.id << R"(","geometry":)";
    write_geometry(shape, TypeNames::geojson, out);
    out << R"(,"properties":{"@type":")" << type << R"(","@id":)" << object.id << ',' << more;
    if (shape.issue != Issue::none) {
        out << R"("@shapeIssue":")" << name_of(shape.issue) << R"(",)";
    }
    if (metadata == Metadata::include) {
        write_metadata(object, "@", out);
    }
    out.truncate(out.size() - 1);
    // Tags that cannot be properties: a repeated key, or one that could pass for osmdex's own.
    std::vector<Tag> others;
    const RepeatedKeys repeated(object.tags);
    for (size_t i = 0; i < object.tags.size(); ++i) {
        const Tag& tag = object.tags[i];
        if (repeated.at(i) || tag.key.starts_with('@')) {
            others.push_back(tag);
        } else {
            out << ',' << Quoted{tag.key} << ':' << Quoted{tag.value};
        }
    }
    write_tag_list("@otherTags", others, out);
    out << "}}";
}

} // namespace osmdex
