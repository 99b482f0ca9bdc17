#include "mapping/document_options.hpp"

namespace osmdex {

Features::Encoder bulk_encoder(const std::string& index, const TagFields& fields, Metadata metadata) {
    const std::string opening =
        index.empty() ? R"({"index":{"_id":")" : R"({"index":{"_index":")" + index + R"(","_id":")";
    return [opening, writer = DocumentWriter(fields, metadata)](const Object& object, const Shape& shape,
                                                                Text& out) mutable {
        writer.write(object, shape, out << opening << object.id << "\"}}\n");
        out << '\n';
    };
}

} // namespace osmdex
