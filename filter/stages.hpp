#pragma once

#include "filter/term.hpp"

/// History applies a filter in two stages. The first decides when an object counts as created or deleted, and the
/// second which of its contributions pass. With `building=* and area:(100..)`, gaining the tag is a creation, but
/// growing past 100 m² is only a geometry change. These rules hold both where osmdex evaluates a filter and where a
/// server does.
namespace osmdex {

/// Whether the selector tests who made an edit.
inline bool tests_authorship(const Term& selector) {
    const auto* in = selector.as<Term::NumberIn>();
    return in != nullptr && in->subject != Term::NumberIn::id;
}

/// Whether the first stage lets every object pass the selector.
inline bool waits_for_second_stage(const Term& selector) {
    return selector.as<Term::QuantityIn>() != nullptr || tests_authorship(selector);
}

/// The kinds that a `geometry:` selector accepts. The first stage passes an object that could be of one of them.
inline bool accepts_kind(const Term& selector, Kind kind) {
    return (kind == *selector.as<Kind>()) != selector.negated;
}

/// In the second stage, a selector normally passes an edit if it holds before or after it. A negated measure, such as
/// `not area:(100..)`, must hold both before and after.
inline bool must_hold_on_both_sides(const Term& selector) {
    return selector.negated && selector.as<Term::QuantityIn>() != nullptr;
}

} // namespace osmdex
