#pragma once

#include "pipeline/documents.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say which documents there are and what they hold.
class DocumentArguments {
public:
    void declare(Options& options);

    DocumentOptions document_options() const;

private:
    bool m_skip_untagged = false;
    bool m_metadata = false;
    std::string m_mapping_file;
};

} // namespace osmdex
