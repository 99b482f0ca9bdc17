#include "mapping/document_renderer.hpp"

namespace osmdex {

std::optional<Document> DocumentRenderer::build(ObjectReader& reader, ObjectId object, Moment moment) {
    const Object* version = reader.find(object, moment);
    MembersAt members(reader, moment);
    return version != nullptr ? m_builder.build(*version, members) : std::nullopt;
}

void DocumentRenderer::render(ObjectReader& reader, ObjectId object, Moment moment, Text& out) {
    out.clear();
    if (const auto document = build(reader, object, moment)) {
        m_writer.write(*document, out);
    }
}

std::string DocumentRenderer::render_fallback(const Dataset& data, ObjectId object, Moment moment,
                                              DocumentBuilder::Fallback form) {
    ObjectReader reader(data);
    Text out;
    if (auto document = build(reader, object, moment); document && m_builder.fall_back(*document, form)) {
        m_writer.write(*document, out);
    }
    return out.str();
}

} // namespace osmdex
