#pragma once

#include "base/time.hpp"
#include "mapping/all_documents.hpp"

namespace osmdex {

/// Writes the latest state of `data` as a PBF file. With `wanted`, it has only those objects, and all their members at
/// any depth.
PerType<Tally> write_extract(const Dataset& data, std::optional<std::vector<ObjectId>> wanted, Time time,
                             const File& file);

} // namespace osmdex
