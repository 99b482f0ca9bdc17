#pragma once

#include "base/output_file.hpp"
#include "geometry/shape.hpp"
#include "osm/properties.hpp"

namespace osmdex {

/// A feature collection with the data's credit, up to the opening bracket of its features.
std::string feature_collection_start();

/// Writes a feature collection whose features threads encode side by side. Each comes with `separator` before it, as
/// only here is it known which is the first. Nothing is written until then, so a job that is refused prints nothing.
class FeatureCollectionWriter {
public:
    static constexpr std::string_view separator = ",\n";

    explicit FeatureCollectionWriter(const OutputFile& output) : m_output(output) {}

    void write(std::string_view features);
    void finish() const;

private:
    const OutputFile& m_output;
    bool m_has_begun = false;
};

/// Writes a GeoJSON feature. Its properties are the tags, and osmdex's own with an `@` before their names.
/// `more` is further properties, each followed by a comma.
void write_feature(const Object& object, const Shape& shape, Metadata metadata, Text& out, std::string_view more = {});

} // namespace osmdex
