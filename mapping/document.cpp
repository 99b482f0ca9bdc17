#include "mapping/document.hpp"
#include "base/log.hpp"
#include "geometry/reshape.hpp"

namespace osmdex {

DocumentBuilder::DocumentBuilder(const Selection& selection) : m_selection(&selection) {
    if (selection.script) {
        m_script.emplace(*selection.script);
    }
}

std::optional<Document> DocumentBuilder::build(const Object& object, Members& members) {
    if (!m_selection->admits(object)) {
        return std::nullopt;
    }
    // A script drops most objects without a look at their shapes.
    std::optional<Measured> built;
    const auto shape = [&]() -> const Measured& {
        return built ? *built : built.emplace(m_shapes.build(object, members));
    };
    if (!m_selection->filter.is_empty() && !m_selection->filter.matches({object, shape()})) {
        return std::nullopt;
    }
    if (!m_script) {
        return Document{object, shape()};
    }
    const ScriptRunner::Outcome* outcome = nullptr;
    try {
        outcome = m_script->run(object, std::ref(shape));
    } catch (const ScriptError& error) {
        if (!m_selection->skips_script_errors) {
            throw;
        }
        log::warning("an object has no document: {}", error.what());
    }
    if (outcome == nullptr) {
        return std::nullopt;
    }
    m_scripted = object;
    m_scripted.tags = outcome->tags;
    Document document{m_scripted, shape(), nullptr, outcome->fields};
    if (outcome->simplify_metres > 0 && object.type != Type::node) {
        m_substitute = simplified(document.built.shape(), outcome->simplify_metres);
        document.substitute = &m_substitute;
    }
    return document;
}

bool DocumentBuilder::fall_back(Document& document, Fallback form) {
    const Shape& refused = document.geometry();
    if (std::ranges::none_of(refused.parts, &Part::is_ring)) {
        return false;
    }
    Shape shape = std::array{with_rings_apart, as_triangles, as_outline}.at(static_cast<size_t>(form))(refused);
    if (form != Fallback::outline && std::ranges::none_of(shape.parts, &Part::is_ring)) {
        return fall_back(document, Fallback::outline);
    }
    shape.mark(form == Fallback::outline ? Issue::outline : Issue::repaired);
    m_substitute = std::move(shape);
    document.substitute = &m_substitute;
    return true;
}

} // namespace osmdex
