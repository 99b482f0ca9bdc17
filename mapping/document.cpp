#include "mapping/document.hpp"

namespace osmdex {

std::optional<Document> DocumentBuilder::build(const Object& object, Members& members) {
    if (!m_selection->admits(object)) {
        return std::nullopt;
    }
    const Document document{object, Measured(m_shapes.build(object, members))};
    if (!m_selection->filter.is_empty() && !m_selection->filter.matches({object, document.built})) {
        return std::nullopt;
    }
    return document;
}

bool DocumentBuilder::reduce_to_outline(Document& document) {
    if (std::ranges::none_of(document.geometry().parts, &Part::is_ring)) {
        return false;
    }
    m_outline = document.geometry();
    m_outline.mark(Issue::outline);
    for (Part& part : m_outline.parts) {
        part.role = part.is_ring() ? Part::line : part.role;
    }
    document.substitute = &m_outline;
    return true;
}

} // namespace osmdex
