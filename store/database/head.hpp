#pragma once

#include "store/database/layers.hpp"

/// The head is the file that lists a database's segments, layer by layer. It begins with its own checksum.
namespace osmdex {

using Listing = std::vector<std::vector<SegmentInfo>>;

std::string encode_head(const Layers& layers);
/// Throws if the bytes are damaged. `head` names their file.
Listing decode_head(std::string_view bytes, const Path& head);

} // namespace osmdex
