#pragma once

#include "geometry/quantities.hpp"

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace re2 {
class RE2;
}

namespace osmdex {

/// A node of a parsed filter: a group joined by `and` or `or`, or a single test, called a selector. Only selectors are
/// ever negated, as `not (a or b)` is stored as `not a and not b`.
struct Term {
    struct Group {
        bool needs_all = true;
        std::vector<Term> terms;
    };
    struct TagIs {
        std::string key;
        std::vector<std::string> values; ///< sorted; empty for `key=*`
    };
    struct TagMatches {
        std::string key;
        std::shared_ptr<const re2::RE2> pattern;
    };
    struct TagHasItem {
        std::string key;
        std::string item;
    };
    struct TagCompares {
        enum Relation { above, at_least, below, at_most };
        std::string key;
        Relation relation = above;
        double bound = 0;
    };
    struct NumberIn {
        enum Subject { id, changeset, contributor };
        Subject subject = id;
        std::vector<std::pair<int64_t, int64_t>> ranges; ///< inclusive, sorted and not overlapping
    };
    struct QuantityIn {
        Quantity quantity = Quantity::area;
        double least = 0;
        double most = 0;
    };

    std::variant<Group, TagIs, TagMatches, TagHasItem, TagCompares, Type, Kind, NumberIn, QuantityIn> test =
        Group{true, {}};
    bool negated = false;

    /// For a selector that tests a tag; else null.
    const std::string* key() const {
        return std::visit(
            [](const auto& one) -> const std::string* {
                if constexpr (requires { one.key; }) {
                    return &one.key;
                } else {
                    return nullptr;
                }
            },
            test);
    }

    template <typename Test>
    const Test* as() const {
        return std::get_if<Test>(&test);
    }
};

/// Throws UsageError, with the column and what was expected there.
Term parse_filter(std::string_view text);

} // namespace osmdex
