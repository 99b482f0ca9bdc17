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

    /// Whether any node without tags can match.
    bool allows_untagged_nodes() const;

    /// False if no object can match whose keys and values all stand somewhere in `text`.
    bool allows_tags_from(std::string_view text) const;

    /// Whether the object matches, if that can be told without building its shape; nothing if it cannot.
    std::optional<bool> decide(const Object& object) const;

    bool matches(const Candidate& candidate) const;

    /// The first of history's two stages (see stages.hpp), which decides when an object counts as created or deleted.
    /// It tests the tags, type and id, and whether the object could have the kind of geometry that is asked for.
    bool may_match(const Object& version) const;

    /// History's second stage: whether a contribution passes. A creation has no `before`, and a deletion no `after`.
    bool matches_edit(const Candidate* before, const Candidate* after, Authorship author) const;

private:
    std::string m_text;
    Term m_root;
};

/// The bounds of a range such as `area:(100..200)` are widened by this fraction, both here and in queries to a server.
/// Documents hold measures in km and km², and converting a bound to those can change its last bits. A value exactly on
/// the bound must still pass in both.
inline constexpr double bound_tolerance = 1e-12;

} // namespace osmdex
