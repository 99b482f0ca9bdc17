#pragma once

#include "mapping/all_documents.hpp"
#include "mapping/document_writer.hpp"
#include "mapping/index_mapping.hpp"

namespace osmdex {

/// All that decides what the documents of some data are.
struct DocumentOptions {
    Selection selection;
    Metadata metadata = Metadata::omit;
    IndexMapping mapping;
    bool history = false; ///< every state of every entity, in an index of their own
    bool places = true;   ///< what people search for, likewise

    /// Also gives the mapping its fields. Null for none.
    void set_script(std::shared_ptr<const Script> script);
};

/// Those of the options that the user gave.
struct DocumentChoices {
    std::optional<bool> skip_untagged;
    std::optional<Filter> filter;
    std::optional<bool> metadata;
    std::optional<bool> history;
    std::optional<bool> no_places;
    std::string mapping_file; ///< `none` stands for the default mapping
    std::string script_file;  ///< `none` stands for no script

    /// `defaults`, with these in their place.
    DocumentOptions over(DocumentOptions defaults) const;
};

/// Writes each document as a bulk action, which names `index` unless that is empty. The others must outlive it.
AllDocuments::Encoder bulk_encoder(const std::string& index, const DocumentOptions& options, const TagFields& fields);

} // namespace osmdex
