#pragma once

#include "base/time.hpp"
#include "geometry/measures.hpp"
#include "geometry/shape.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace osmdex {

/// A second in which an object or one of its members was edited, and how that left the object.
struct Step {
    uint32_t time = 0;
    uint32_t changeset = 0;
    uint32_t uid = 0;
    uint32_t version = 0; ///< a position in Timeline::versions
    bool matches = false; ///< the version is visible, and passes the filter's first stage
    /// A hash of the points in their order; 0 if no point has a location. Comparing it tells whether the geometry
    /// changed, so most shapes never have to be built.
    uint64_t course = 0;
    uint64_t edges = 0; ///< a hash of a way's edges, whatever their order and direction

    bool is_present() const { return matches && course != 0; }
};

/// All that happened to one entity.
class Timeline {
public:
    virtual ~Timeline() = default;

    struct Built {
        Shape shape;
        std::optional<Measures> measures;
    };
    /// Builds the shape at one of `steps`, for which `is_present()` must hold.
    virtual Built build(const Step& step) const = 0;

    Versions versions;
    std::vector<Step> steps;
    Box box; ///< around every location that the entity has while it is present
    /// When the source's history begins; 0 if it has all the past. A step up to this time is only the first known
    /// state, and does not count as an edit.
    Time known_from = 0;
    /// The source has tested it against the scope's filter. It may then lack the members that the filter would need.
    bool has_passed_filter = false;

    bool is_edit(const Step& step) const { return known_from == 0 || step.time > known_from; }
    /// Whether `step` is merged into `next`. Of the steps in a row by one changeset, only the last is a contribution.
    bool is_absorbed(const Step& step, const Step& next) const {
        return step.changeset == next.changeset && step.changeset != 0 && is_edit(step);
    }
};

} // namespace osmdex
