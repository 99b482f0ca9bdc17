#pragma once

#include "mapping/index_mapping.hpp"
#include "store/records.hpp"

/// The keys that an index has seen. One that documents hold without a field may never get one, as those documents
/// would then be found in neither place.
namespace osmdex {

TagFields read_fields(const Transaction& transaction);

bool is_known_key(const Transaction& transaction, const TagFields& fields, std::string_view key);

/// Records `fields` as all the keys with a field, and the rest of `seen` as without.
void write_keys(Transaction& transaction, const TagFields& fields, const KeyCounts& seen);

void forget_keys(Transaction& transaction);

} // namespace osmdex
