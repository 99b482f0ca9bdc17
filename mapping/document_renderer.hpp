#pragma once

#include "mapping/document_options.hpp"

namespace osmdex {

/// The JSON of single objects' documents, as of any moment. Each thread uses its own.
class DocumentRenderer {
public:
    /// Both must outlive it.
    DocumentRenderer(const DocumentOptions& options, const TagFields& fields)
        : m_builder(options.selection), m_writer(fields, options.metadata) {}

    /// Leaves `out` empty if the object has no document.
    void render(ObjectReader& reader, ObjectId object, Moment moment, Text& out);
    /// With outlines in place of its polygons, for a server that has refused those. Empty if it has none.
    std::string render_outline(const Dataset& data, ObjectId object, Moment moment);

private:
    std::optional<Document> build(ObjectReader& reader, ObjectId object, Moment moment);

    DocumentBuilder m_builder;
    DocumentWriter m_writer;
};

} // namespace osmdex
