#pragma once

#include "mapping/document_options.hpp"

namespace osmdex {

/// The JSON of single objects' documents, as of any moment. Each thread uses its own.
class DocumentRenderer {
public:
    /// Both must outlive it.
    DocumentRenderer(const DocumentOptions& options, const TagFields& fields)
        : m_builder(options.selection), m_writer(fields, options.mapping.number_keys(), options.metadata) {}

    /// Leaves `out` empty if the object has no document.
    void render(ObjectReader& reader, ObjectId object, Moment moment, Text& out);
    /// With its polygons in another form, for a server that has refused them. Empty if it has none.
    std::string render_fallback(const Dataset& data, ObjectId object, Moment moment, DocumentBuilder::Fallback form);

    /// The result holds until the next call.
    std::optional<Document> build(ObjectReader& reader, ObjectId object, Moment moment);

private:
    DocumentBuilder m_builder;
    DocumentWriter m_writer;
};

} // namespace osmdex
