#pragma once

#include "mapping/document.hpp"
#include "mapping/tag_fields.hpp"
#include "osm/properties.hpp"

namespace osmdex {

/// Writes the JSON documents that docs/documents.md describes. Each thread uses its own.
class DocumentWriter {
public:
    /// `fields` and `number_keys` must outlive the writer.
    DocumentWriter(const TagFields& fields, const TagFields& number_keys, Metadata metadata)
        : m_fields(&fields), m_number_keys(&number_keys), m_metadata(metadata) {}

    void write(const Document& document, Text& out);

private:
    void write_tags(std::span<const Tag> tags, Text& out);

    const TagFields* m_fields;
    const TagFields* m_number_keys;
    Metadata m_metadata;
    std::vector<Tag> m_without_field;
    std::vector<std::pair<std::string_view, double>> m_numbers;
};

} // namespace osmdex
