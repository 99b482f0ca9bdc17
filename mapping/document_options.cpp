#include "mapping/document_options.hpp"

#include "mapping/bulk_action.hpp"

namespace osmdex {

Features::Encoder bulk_encoder(const std::string& index, const TagFields& fields, Metadata metadata) {
    return [index, writer = DocumentWriter(fields, metadata)](const Object& object, const Shape& shape,
                                                              Text& out) mutable {
        writer.write(object, shape, out << BulkAction<Id>{object.id, index});
        out << '\n';
    };
}

} // namespace osmdex
