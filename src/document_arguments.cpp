#include "src/document_arguments.hpp"

namespace osmdex {

void DocumentArguments::declare(Options& options) {
    options.group("Documents");
    options.flag("--skip-untagged", m_skip_untagged, "Leave out objects without tags");
    options.value(
        "--filter", "EXPR|none", "Keep only what matches, as in 'building=* and area:(100..)'",
        [&](const std::string& text) { m_filter.emplace(text == "none" ? "" : text).require_no_authorship(); });
    options.flag("--metadata", m_metadata, "Add version, timestamp, changeset, uid and user");
    options.text("--mapping", "FILE|none", m_mapping_file, "Index settings and mappings to merge over the defaults");
}

DocumentOptions DocumentArguments::over(DocumentOptions defaults) const {
    defaults.selection.skip_untagged = m_skip_untagged.value_or(defaults.selection.skip_untagged);
    defaults.selection.filter = m_filter.value_or(defaults.selection.filter);
    if (m_metadata) {
        defaults.metadata = *m_metadata ? Metadata::include : Metadata::omit;
    }
    if (!m_mapping_file.empty()) {
        defaults.mapping = m_mapping_file == "none" ? IndexMapping() : IndexMapping::from_file(m_mapping_file);
    }
    return defaults;
}

} // namespace osmdex
