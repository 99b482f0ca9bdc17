#pragma once

#include "filter/term.hpp"

#include <optional>

namespace osmdex {

/// An object with its shape, as a filter sees it.
struct Candidate {
    const Object& object;
    const Measured& shape;
};

/// What `changeset:` and `contributor:` test.
struct Authorship {
    uint32_t changeset = 0;
    uint32_t uid = 0;
};

/// An expression in the language of docs/filters.md. Threads may share one.
class Filter {
public:
    /// Matches everything.
    Filter() = default;

    /// Throws UsageError.
    explicit Filter(std::string text) : m_text(std::move(text)), m_root(parse_filter(m_text)) {}

    Filter operator&(const Filter& other) const;

    const std::string& text() const { return m_text; }
    const Term& root() const { return m_root; }
    bool is_empty() const;

    /// Throws UsageError if it tests changesets or contributors, which only an edit has.
    void require_no_authorship() const;

    /// Whether any object of that type can match.
    bool allows(Type type) const;

    /// The answer from the object alone; nothing if it depends on the shape.
    std::optional<bool> decide(const Object& object) const;

    bool matches(const Candidate& candidate) const;

    /// History's first stage, which alone decides when an object comes and goes: the tags, type and id, and
    /// whether it could have the kind of geometry.
    bool may_match(const Object& version) const;

    /// History's second stage. A creation has no `before`, and a deletion no `after`.
    bool matches_edit(const Candidate* before, const Candidate* after, Authorship author) const;

private:
    std::string m_text;
    Term m_root;
};

/// Documents hold measures to eight digits and in other units. A bound is widened by this share, so that a value on
/// it passes there as it does here.
inline constexpr double bound_tolerance = 1e-12;

} // namespace osmdex
