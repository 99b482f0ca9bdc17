#pragma once

#include "mapping/document_options.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say which documents there are and what they hold.
class DocumentArguments {
public:
    void declare(Options& options);

    /// `defaults`, with the options that were given.
    DocumentOptions over(DocumentOptions defaults) const;

private:
    std::optional<bool> m_skip_untagged;
    std::optional<Filter> m_filter;
    std::optional<bool> m_metadata;
    std::string m_mapping_file;
};

} // namespace osmdex
