#pragma once

#include "filter/filter.hpp"
#include "geometry/feature.hpp"
#include "geometry/origin.hpp"

#include <cmath>
#include <functional>

namespace osmdex {

struct SortOrder {
    std::string key; ///< a tag's key, `fields.NAME`, or one of `@id`, `@length`, `@perimeter`, `@area` and `@distance`
    bool is_descending = false;

    /// From `KEY`, `KEY:asc` or `KEY:desc`. Throws UsageError.
    static SortOrder parse(std::string_view text);
};

/// What to look for. A hit meets all that is given.
struct Question {
    Filter filter = {};
    std::optional<std::string> name = {};
    std::vector<Region> intersects = {};
    std::optional<Region> within = {};
    std::optional<Location> contains = {};
    std::optional<Origin> near = {};
    double radius = INFINITY; ///< in metres
    std::optional<SortOrder> sort = {};
    uint64_t limit = 0;                        ///< 0 for all
    std::vector<const char*> fields_read = {}; ///< the document fields that the caller uses

    uint64_t most_hits() const { return limit == 0 ? UINT64_MAX : limit; }
};

/// Answers one question, from a cluster or from data at hand. Either way, the hits are the same.
class HitFinder {
public:
    using Visit = std::function<void(const Feature&)>;

    virtual ~HitFinder() = default;

    virtual uint64_t count() = 0;

    /// Calls `visit` for each hit. Without `sort`, the nearest come first with `near`, the smallest with `contains`,
    /// and the best matches with `name`. Returns whether the limit left some out.
    virtual bool run(const Visit& visit) = 0;
};

} // namespace osmdex
