#pragma once

#include "base/time.hpp"
#include "osm/object.hpp"

namespace osmdex {

/// What the version numbers of some objects say about their past. A whole history has each object from version 1 on,
/// but for the few whose early versions were redacted.
template <typename Count>
struct PastCounts {
    Count objects = 0;
    Count without_past = 0;        ///< objects whose versions begin after version 1
    Count recent_without_past = 0; ///< those that begin after the licence change of 2012, which redacted many
    uint32_t last_beginning = 0;   ///< the latest time at which an object without a past begins
    std::common_type_t<Count, uint32_t> superseded = 0; ///< versions that another one follows

    void add(Versions versions) {
        constexpr Time start_of_2013 = 1'356'998'400;
        // A copy without a version number, as Overpass adds, says nothing of the past.
        const Versions numbered = versions.subspan(versions.size() > 1 && versions[0].version == 0 ? 1 : 0);
        ++objects;
        superseded += numbered.size() - 1;
        if (numbered[0].version > 1) {
            ++without_past;
            recent_without_past += numbered[0].time >= start_of_2013 ? 1 : 0;
            last_beginning = std::max(last_beginning, numbered[0].time);
        }
    }

    template <typename Other>
    void add(const PastCounts<Other>& more) {
        objects += more.objects;
        without_past += more.without_past;
        recent_without_past += more.recent_without_past;
        last_beginning = std::max(last_beginning, more.last_beginning);
        superseded += more.superseded;
    }

    /// Whether the objects seem to come from a history file. Several versions of an object are not proof, as merged
    /// extracts of different dates have those too; but there, most objects begin after version 1.
    bool looks_like_history() const { return superseded > 4 * without_past; }

    /// Whether more objects lack their past than redactions explain, as in a history that was cut to some years or
    /// merged with an extract. It is then whole only from `last_beginning` on.
    bool lacks_early_history() const {
        constexpr Count few = 100;
        return without_past >= few && (100 * recent_without_past > objects || 5 * without_past > objects);
    }
};

} // namespace osmdex
