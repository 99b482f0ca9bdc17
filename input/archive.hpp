#pragma once

#include "input/input_file.hpp"

namespace osmdex {

/// For a zip or xz file, the OSM file in it, as a temporary file. Any other is returned as it is.
InputFile unpacked(InputFile input);

} // namespace osmdex
