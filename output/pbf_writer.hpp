#pragma once

#include "base/file.hpp"
#include "base/time.hpp"
#include "osm/object.hpp"

#include <memory>

namespace osmdex {

/// Writes objects, in the order of types and ids, as a PBF file.
class PbfWriter {
public:
    /// `time` goes into the header, unless it is 0.
    PbfWriter(const File& file, Time time);
    ~PbfWriter();

    void add(const Object& object);
    void finish();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace osmdex
