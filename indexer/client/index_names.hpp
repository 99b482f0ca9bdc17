#pragma once

#include <string>
#include <string_view>

namespace osmdex {

inline constexpr auto places_suffix = "places";

/// The names that follow from `--index`. A *suffix* says what an index holds: `node`, `way`, `relation`, `history` or
/// `places`; a *load* is the indices of one import.
class IndexNames {
public:
    /// Throws UsageError unless the name is one that every server takes.
    explicit IndexNames(std::string name);

    /// The alias over nodes, ways and relations.
    const std::string& name() const { return m_name; }

    std::string alias(std::string_view suffix) const;
    std::string index(std::string_view suffix, std::string_view load) const;

    /// The hidden alias through which osmdex writes. It belongs to one index and is deleted with it, so a late write
    /// can never reach another load.
    std::string write_alias(std::string_view suffix, std::string_view load) const;

    /// The hidden alias that marks an index as replaced, and so as free to be deleted.
    std::string replaced_alias(std::string_view suffix, std::string_view load) const;

    /// Whether it is one of the aliases that users search. That of the places does not count, as it may be another's:
    /// release 0.1 let a name end in `-places`.
    bool is_public(std::string_view name) const;

    /// The suffix in one of the names above.
    std::string_view suffix_of(std::string_view index) const;

private:
    std::string m_name;
};

} // namespace osmdex
