#include "src/document_arguments.hpp"

namespace osmdex {

void declare_document_options(Options& options, DocumentChoices& choices) {
    options.group("Documents");
    options.flag("--skip-untagged", choices.skip_untagged, "Leave out objects without tags");
    options.value(
        "--filter", "EXPR|none", "Keep only what matches, as in 'building=* and area:(100..)'",
        [&](const std::string& text) { choices.filter.emplace(text == "none" ? "" : text).require_no_authorship(); });
    options.text("--script", "FILE.lua|none", choices.script_file,
                 "Let this script drop objects, change their tags, add fields and simplify shapes");
    options.flag("--metadata", choices.metadata, "Add version, timestamp, changeset, uid and user");
    options.text("--mapping", "FILE|none", choices.mapping_file,
                 "Index settings and mappings to merge over the defaults");
}

} // namespace osmdex
