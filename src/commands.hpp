#pragma once

#include "src/command_line.hpp"

namespace osmdex {

CommandEntry import_command();
CommandEntry export_command();
CommandEntry update_command();
CommandEntry changeset_command();
CommandEntry status_command();
CommandEntry store_command();
CommandEntry indices_command();
CommandEntry query_command();
CommandEntry search_command();
CommandEntry stats_command();
CommandEntry serve_command();

} // namespace osmdex
