#pragma once

#include "filter/filter.hpp"
#include "geometry/quantities.hpp"
#include "geometry/shape_builder.hpp"
#include "mapping/script.hpp"

namespace osmdex {

/// Rises whenever documents gain a field, or one changes its meaning. Each index records the version that it was made
/// with, and keeps it through updates, so a query can tell which fields all its documents have.
inline constexpr int documents_version = 2;

/// All that is known of one object, before it is encoded for an index or a file.
struct Document {
    const Object& object;
    /// The shape as it was built. The centroid and the measures are always of this one.
    Measured built;
    /// What to give as the geometry in its place, if anything.
    const Shape* substitute = nullptr;
    std::span<const Field> fields = {};

    const Shape& geometry() const { return substitute != nullptr ? *substitute : built.shape(); }
};

/// Which objects get a document, and what the user's script makes of them.
struct Selection {
    bool skip_untagged = false;
    Filter filter = {};
    std::shared_ptr<const Script> script = nullptr;
    bool skips_script_errors = false; ///< with a warning, as an update rejects such a document and goes on

    /// Whether the script declares the field in `fields.NAME`.
    bool has_field(std::string_view column) const {
        return script && script->field_types().contains(field_named_by(column).value_or(""));
    }

    /// False if the object is left out whatever its shape.
    bool admits(const Object& object) const {
        return object.visible() && !(skip_untagged && object.tags.empty()) && filter.decide(object) != false;
    }
};

/// Makes objects into documents. Each thread uses its own, and a document holds until that one's next.
class DocumentBuilder {
public:
    /// `selection` must outlive the builder.
    explicit DocumentBuilder(const Selection& selection);

    /// Nothing if the selection leaves the object out. Throws ScriptError.
    std::optional<Document> build(const Object& object, Members& members);

    /// The forms in which polygons are sent to a server that has refused them, in the order in which they are tried.
    enum class Fallback { rings_apart, triangles, outline };

    /// Puts that form in the place of the document's polygons. Returns false if it has none.
    bool fall_back(Document& document, Fallback form);

private:
    const Selection* m_selection;
    ShapeBuilder m_shapes;
    std::optional<ScriptRunner> m_script;
    Object m_scripted;
    Shape m_substitute;
};

} // namespace osmdex
