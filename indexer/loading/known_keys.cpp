#include "indexer/loading/known_keys.hpp"

namespace osmdex {
namespace {

constexpr auto unmapped_prefix = "unmapped/";

/// Record names are short. Keys that differ only further on share one, and so stay without a field.
std::string unmapped_record(std::string_view key) {
    return unmapped_prefix + std::string(key.substr(0, 400));
}

} // namespace

TagFields read_fields(const Transaction& transaction) {
    return read_record(transaction, "fields");
}

bool is_known_key(const Transaction& transaction, const TagFields& fields, std::string_view key) {
    return fields.contains(key) || !read_record(transaction, unmapped_record(key)).is_null();
}

void write_keys(Transaction& transaction, const TagFields& fields, const KeyCounts& seen) {
    write_record(transaction, "fields", fields);
    for (const auto& [key, count] : seen) {
        if (!fields.contains(key)) {
            write_record(transaction, unmapped_record(key), true);
        }
    }
}

void forget_keys(Transaction& transaction) {
    erase_records(transaction, unmapped_prefix);
}

} // namespace osmdex
