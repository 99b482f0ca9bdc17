#include "filter/filter.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "filter/stages.hpp"
#include "geometry/area_rule.hpp"

#include "osm/tag_values.hpp"
#include <re2/re2.h>

namespace osmdex {
namespace {

using Verdict = std::optional<bool>;

/// Evaluates `and` and `or` over the verdicts that `judge` gives on selectors. A verdict may be unknown (nullopt):
/// `false and unknown` is false, while `true and unknown` is unknown.
template <typename Judge>
Verdict fold(const Term& term, const Judge& judge) {
    const auto* group = term.as<Term::Group>();
    if (group == nullptr) {
        return judge(term);
    }
    bool is_open = false;
    for (const Term& inner : group->terms) {
        const Verdict own = fold(inner, judge);
        if (own.has_value() && *own != group->needs_all) {
            return !group->needs_all;
        }
        is_open = is_open || !own.has_value();
    }
    return is_open ? std::nullopt : Verdict(group->needs_all);
}

bool is_among(int64_t number, const Term::NumberIn& test) {
    const auto range = std::ranges::lower_bound(test.ranges, number, {}, &std::pair<int64_t, int64_t>::second);
    return range != test.ranges.end() && range->first <= number;
}

bool is_within(double value, const Term::QuantityIn& test) {
    const auto is_near = [&](double bound) { return std::abs(value - bound) <= 1e-7 * value; };
    if (is_near(test.least) || is_near(test.most)) {
        Text digits;
        value = *parse_number<double>((digits << Rounded{value}).view());
    }
    return value >= test.least * (1 - bound_tolerance) && value <= test.most * (1 + bound_tolerance);
}

bool compares(const Object& object, const Term::TagCompares& test) {
    const auto number =
        object.tag(test.key).and_then([&](std::string_view value) { return number_in(test.key, value); });
    if (!number) {
        return false;
    }
    return std::array{(*number > test.bound), *number >= test.bound, (*number < test.bound), *number <= test.bound}.at(
        test.relation);
}

/// Tests a selector on tags, type or id. Returns nothing for one that needs the shape or the edit.
Verdict test_version(const Term& term, const Object& object) {
    bool holds = false;
    if (const auto* is = term.as<Term::TagIs>()) {
        holds = std::ranges::any_of(object.tags, [&](const Tag& tag) {
            return tag.key == is->key &&
                   (is->values.empty() || std::binary_search(is->values.begin(), is->values.end(), tag.value));
        });
    } else if (const auto* type = term.as<Type>()) {
        holds = object.type == *type;
    } else if (const auto* matches = term.as<Term::TagMatches>()) {
        holds = std::ranges::any_of(object.tags, [&](const Tag& tag) {
            return tag.key == matches->key &&
                   RE2::PartialMatch({tag.value.data(), tag.value.size()}, *matches->pattern);
        });
    } else if (const auto* has = term.as<Term::TagHasItem>()) {
        holds = std::ranges::any_of(object.tags, [&](const Tag& tag) {
            return tag.key == has->key && std::ranges::contains(items_in(tag.value), has->item);
        });
    } else if (const auto* comparison = term.as<Term::TagCompares>()) {
        holds = compares(object, *comparison);
    } else if (const auto* in = term.as<Term::NumberIn>(); in != nullptr && in->subject == Term::NumberIn::id) {
        holds = is_among(object.id, *in);
    } else {
        return std::nullopt;
    }
    return holds != term.negated;
}

Verdict test_candidate(const Term& term, const Candidate& candidate) {
    if (const auto* kind = term.as<Kind>()) {
        return (candidate.shape.shape().kind == *kind) != term.negated;
    }
    if (const auto* in = term.as<Term::QuantityIn>()) {
        return is_within(candidate.shape[in->quantity], *in) != term.negated;
    }
    return test_version(term, candidate.object);
}

/// Whether the object could have that kind of geometry, judged loosely: any way could be a line, any closed way a
/// polygon, and any relation `other`.
bool could_be(Kind kind, const Object& object) {
    if (object.type == Type::way) {
        return kind == Kind::line || (kind == Kind::polygon && is_closed_way(object));
    }
    return kind == mapped_kind(object) || (kind == Kind::other && object.type == Type::relation);
}

} // namespace

Filter Filter::operator&(const Filter& other) const {
    if (is_empty() || other.is_empty()) {
        return is_empty() ? other : *this;
    }
    Filter both;
    both.m_text = fmt::format("({}) and ({})", m_text, other.m_text);
    both.m_root = {Term::Group{true, {m_root, other.m_root}}};
    return both;
}

bool Filter::is_empty() const {
    return m_root.as<Term::Group>() != nullptr && m_root.as<Term::Group>()->terms.empty();
}

void Filter::require_no_authorship() const {
    fold(m_root, [](const Term& term) {
        if (const auto* in = term.as<Term::NumberIn>(); tests_authorship(term)) {
            fail<UsageError>("`{}:` tests an edit, so it works only with `osmdex stats --view contributions`",
                             in->subject == Term::NumberIn::changeset ? "changeset" : "contributor");
        }
        return Verdict();
    });
}

bool Filter::allows(Type type) const {
    return false != fold(m_root, [&](const Term& term) -> Verdict {
               if (const auto* wanted = term.as<Type>()) {
                   return (*wanted == type) != term.negated;
               }
               if (const auto* kind = term.as<Kind>();
                   kind != nullptr && (type == Type::node || *kind == Kind::point)) {
                   return (type == Type::node && *kind == Kind::point) != term.negated;
               }
               return std::nullopt;
           });
}

bool Filter::allows_tags_from(std::string_view text) const {
    const auto occurs = [&](const std::string& word) {
        return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
    };
    return fold(m_root, [&](const Term& selector) -> Verdict {
               constexpr size_t most_values_tried = 20;
               const auto* is = selector.as<Term::TagIs>();
               const bool lacks_value = is != nullptr && !is->values.empty() &&
                                        is->values.size() <= most_values_tried &&
                                        std::ranges::none_of(is->values, occurs);
               return lacks_value || (selector.key() != nullptr && !occurs(*selector.key())) ? Verdict(selector.negated)
                                                                                             : std::nullopt;
           }) != false;
}

bool Filter::allows_untagged_nodes() const {
    return allows(Type::node) &&
           false != fold(m_root, [](const Term& term) {
               return term.key() != nullptr || term.as<Type>() != nullptr ? test_version(term, Object()) : std::nullopt;
           });
}

std::optional<bool> Filter::decide(const Object& object) const {
    return fold(m_root, [&](const Term& term) {
        const auto* kind = term.as<Kind>();
        return kind != nullptr ? Verdict((mapped_kind(object) == *kind) != term.negated) : test_version(term, object);
    });
}

bool Filter::matches(const Candidate& candidate) const {
    return true == fold(m_root, [&](const Term& term) { return test_candidate(term, candidate); });
}

bool Filter::may_match(const Object& version) const {
    return false != fold(m_root, [&](const Term& term) -> Verdict {
               if (term.as<Kind>() != nullptr) {
                   return std::ranges::any_of(
                       all_kinds, [&](Kind each) { return accepts_kind(term, each) && could_be(each, version); });
               }
               return waits_for_second_stage(term) ? std::nullopt : test_version(term, version);
           });
}

bool Filter::matches_edit(const Candidate* before, const Candidate* after, Authorship author) const {
    return true == fold(m_root, [&](const Term& term) -> Verdict {
               if (const auto* in = term.as<Term::NumberIn>(); tests_authorship(term)) {
                   return is_among(in->subject == Term::NumberIn::changeset ? author.changeset : author.uid, *in) !=
                          term.negated;
               }
               const auto gives = [&](bool verdict) {
                   return (before != nullptr && test_candidate(term, *before) == verdict) ||
                          (after != nullptr && test_candidate(term, *after) == verdict);
               };
               return must_hold_on_both_sides(term) ? !gives(false) : gives(true);
           });
}

} // namespace osmdex
