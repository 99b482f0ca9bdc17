#pragma once

#include "base/text.hpp"

namespace osmdex {

/// The line that goes before a document in a bulk request, or that deletes one. No name in it needs escaping.
template <typename DocumentId>
struct BulkAction {
    DocumentId id;
    std::string_view index = {}; ///< empty for the one that the request names
    uint64_t version = 0;        ///< if not 0, the server keeps a document with a higher one
    bool deletes = false;

    friend Text& operator<<(Text& out, const BulkAction& action) {
        out << (action.deletes ? R"({"delete":{)" : R"({"index":{)");
        if (!action.index.empty()) {
            out << R"("_index":")" << action.index << R"(",)";
        }
        out << R"("_id":")" << action.id << '"';
        if (action.version != 0) {
            out << R"(,"version":)" << action.version << R"(,"version_type":"external_gte")";
        }
        return out << "}}\n";
    }
};

} // namespace osmdex
