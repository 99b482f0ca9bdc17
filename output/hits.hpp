#pragma once

#include "geometry/feature.hpp"
#include "output/feature.hpp"

#include <functional>
#include <memory>

namespace osmdex {

enum class HitFormat { table, geojson, csv, html };

/// Writes any number of hits in constant memory.
class HitWriter {
public:
    struct Options {
        HitFormat format = HitFormat::table;
        std::string title;
        bool with_distance = false;
        TextSink sink;
    };

    static std::unique_ptr<HitWriter> make(Options options);

    virtual ~HitWriter() = default;

    virtual void add(const Feature& hit) = 0;

    /// `truncated` says that a limit left hits out.
    virtual void finish(bool truncated) = 0;
};

} // namespace osmdex
