#pragma once

#include "history/quantiles.hpp"
#include "history/views.hpp"

#include <map>
#include <unordered_set>

namespace osmdex {

enum class Reducer { count, sum, average, quantiles, users, changesets };

struct Grouping {
    enum By { type, tag, boundary, contribution_type, user };

    By by = type;
    std::string key = {}; ///< for a tag

    bool operator==(const Grouping&) const = default;
};

/// A question that is plain data, with no C++ function in it, so that a cluster may be able to answer it itself.
struct Tabulation {
    Scope scope;
    Reducer reducer = Reducer::count;
    Quantity quantity = Quantity::length; ///< for a sum, an average or quantiles
    std::vector<Grouping> groups = {};
    std::map<std::string, Region> boundaries = {};

    bool groups_by(Grouping::By by) const { return std::ranges::contains(groups, by, &Grouping::by); }
    bool measures() const {
        return reducer == Reducer::sum || reducer == Reducer::average || reducer == Reducer::quantiles;
    }
};

/// What has been collected from one group's items. Besides `count`, only the member that the reducer needs is filled.
struct Total {
    uint64_t count = 0;
    double sum = 0;
    std::unordered_set<uint32_t> ids;
    Quantiles quantiles;

    void merge(Total& other);
};

/// One name for each grouping. A tag's is `key=value`.
using GroupNames = std::vector<std::string>;
/// The name for the items without the tag or without a user, and for the contributions of no type.
inline constexpr auto remainder_group = "remainder";

/// A uid of 0 is no user: the data lacks it, as public extracts do.
inline std::string user_group(uint32_t uid) {
    return uid == 0 ? remainder_group : std::to_string(uid);
}

/// Extends each combination with each of `names`: {a}, {b} with x, y become {a, x}, {a, y}, {b, x}, {b, y}.
void cross(std::vector<GroupNames>& combinations, const GroupNames& names);

/// Only the groups and times that have items.
struct Totals : std::map<GroupNames, std::map<Time, Total>> {};

Totals tabulate(const History& history, const Tabulation& tabulation);

} // namespace osmdex
