#pragma once

#include "geometry/shape.hpp"
#include "osm/properties.hpp"

#include <functional>

namespace osmdex {

/// Takes output, piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// Writes a feature collection from features that several threads encode. A thread cannot know whether its feature is
/// the first, so it puts `separator` before each, and this class drops the first comma. Nothing is written before the
/// first feature or `finish`, so a command that fails early prints nothing.
class FeatureCollectionWriter {
public:
    static constexpr std::string_view separator = ",\n";

    explicit FeatureCollectionWriter(TextSink sink) : m_sink(std::move(sink)) {}

    void write(std::string_view features);
    /// `truncated` says that a limit left features out.
    void finish(bool truncated = false) const;

private:
    TextSink m_sink;
    bool m_has_begun = false;
};

/// Writes a GeoJSON feature. Its properties are the tags, and osmdex's own with an `@` before their names.
/// `more` is further properties, each followed by a comma.
void write_feature(const Object& object, const Shape& shape, Metadata metadata, Text& out, std::string_view more = {});

} // namespace osmdex
