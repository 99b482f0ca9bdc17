#pragma once

#include "base/json.hpp"
#include "base/time.hpp"

#include <array>
#include <map>
#include <vector>

namespace osmdex {

/// A changeset that must be looked at again. The JSON names are part of the stored format.
struct Wait {
    uint32_t first_commit = 0; ///< the store must keep what it has from here on
    Time since = 0;            ///< the first time that a service said "not yet"; 0 if none has
    Time due = 0;
    Json info; ///< the last metadata seen, or null

    /// Sets the next look, ever less often, after a service has said "not yet". Returns false once it is too old.
    bool postpone() {
        constexpr Time longest_wait = 2 * seconds_per_day;
        since = since == 0 ? now() : since;
        due = now() + std::clamp<Time>((now() - since) / 2, 5, 600);
        return now() - since < longest_wait;
    }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wait, first_commit, since, due, info)

/// The outputs that keep a waiting list.
inline constexpr std::array publisher_names{"changesets", "osmcha"};

/// What the changesets in an output's waiting list are waiting for.
inline std::string_view describe_wait(std::string_view publisher) {
    constexpr std::array reasons{"open or without metadata", "not imported there yet"};
    return reasons.at(std::ranges::find(publisher_names, publisher) - publisher_names.begin());
}

/// By changeset.
using Waiting = std::map<uint32_t, Wait>;

/// A follower looks only at what is due. A single pass will not be back, and looks at everything.
enum class Revisit { due, all };

inline std::vector<uint32_t> ids_to_revisit(const Waiting& waiting, Revisit which) {
    std::vector<uint32_t> ids;
    for (const auto& [id, wait] : waiting) {
        if (which == Revisit::all || wait.due <= now()) {
            ids.push_back(id);
        }
    }
    return ids;
}

/// Calls `write(id, value)` for each entry that differs, with null for one that is gone.
template <typename Write>
void for_each_change(const Waiting& before, const Waiting& after, Write write) {
    for (const auto& [id, wait] : before) {
        if (!after.contains(id)) {
            write(id, Json());
        }
    }
    for (const auto& [id, wait] : after) {
        if (const Json value = wait; !before.contains(id) || value != Json(before.at(id))) {
            write(id, value);
        }
    }
}

} // namespace osmdex
