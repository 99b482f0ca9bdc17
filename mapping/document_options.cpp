#include "mapping/document_options.hpp"

#include "mapping/bulk_action.hpp"

namespace osmdex {

DocumentOptions DocumentChoices::over(DocumentOptions defaults) const {
    defaults.selection.skip_untagged = skip_untagged.value_or(defaults.selection.skip_untagged);
    defaults.selection.filter = filter.value_or(defaults.selection.filter);
    defaults.history = history.value_or(defaults.history);
    if (metadata) {
        defaults.metadata = *metadata ? Metadata::include : Metadata::omit;
    }
    if (!mapping_file.empty()) {
        defaults.mapping = mapping_file == "none" ? IndexMapping() : IndexMapping::from_file(mapping_file);
    }
    return defaults;
}

AllDocuments::Encoder bulk_encoder(const std::string& index, const TagFields& fields, Metadata metadata) {
    return [index, writer = DocumentWriter(fields, metadata)](const Document& document, Text& out) mutable {
        writer.write(document, out << BulkAction<Id>{document.object.id, index});
        out << '\n';
    };
}

} // namespace osmdex
