#pragma once

#include "filter/term.hpp"

/// History applies a filter in two stages. The first decides when an object comes and goes, and the second which of its
/// contributions pass. These rules hold both where osmdex evaluates a filter and where a server does.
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

/// In the second stage, a selector must hold before or after an edit. A negated measure must hold on both sides.
inline bool must_hold_on_both_sides(const Term& selector) {
    return selector.negated && selector.as<Term::QuantityIn>() != nullptr;
}

} // namespace osmdex
