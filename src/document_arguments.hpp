#pragma once

#include "mapping/document_options.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say which documents there are and what they hold.
void declare_document_options(Options& options, DocumentChoices& choices);

} // namespace osmdex
