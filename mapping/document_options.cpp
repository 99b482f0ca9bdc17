#include "mapping/document_options.hpp"

#include "mapping/bulk_action.hpp"

namespace osmdex {

DocumentOptions DocumentChoices::over(DocumentOptions defaults) const {
    defaults.selection.skip_untagged = skip_untagged.value_or(defaults.selection.skip_untagged);
    defaults.selection.filter = filter.value_or(defaults.selection.filter);
    defaults.history = history.value_or(defaults.history);
    defaults.places = !no_places.value_or(!defaults.places);
    if (metadata) {
        defaults.metadata = *metadata ? Metadata::include : Metadata::omit;
    }
    if (!mapping_file.empty()) {
        defaults.mapping = mapping_file == "none" ? IndexMapping() : IndexMapping::from_file(mapping_file);
    }
    if (script_file.empty()) {
        defaults.set_script(defaults.selection.script); // the mapping may be a new one
    } else {
        defaults.set_script(script_file == "none" ? nullptr
                                                  : std::make_shared<const Script>(Script::from_file(script_file)));
    }
    return defaults;
}

void DocumentOptions::set_script(std::shared_ptr<const Script> script) {
    mapping.set_script_fields(script ? script->field_mappings() : Json());
    selection.script = std::move(script);
}

AllDocuments::Encoder bulk_encoder(const std::string& index, const DocumentOptions& options, const TagFields& fields) {
    return [index, writer = DocumentWriter(fields, options.mapping.number_keys(), options.metadata)](
               const Document& document, Text& out) mutable {
        writer.write(document, out << BulkAction<Id>{document.object.id, index});
        out << '\n';
    };
}

} // namespace osmdex
