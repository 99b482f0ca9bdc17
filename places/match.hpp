#pragma once

#include "names/typed_text.hpp"
#include "places/place.hpp"

namespace osmdex {

/// How far a place's words may be from the typed ones.
struct Tolerance {
    bool completes_last_word = true;
    int typos = 0;                  ///< in a word
    bool needs_house_number = true; ///< for a house to be found by its street
};

/// Whether people type the word only to tie others together, as in "cafe in Vaduz".
bool is_linking_word(std::string_view word);

/// The kinds of place that a typed word may mean: itself, and its singular.
Words kinds_meant(const std::string& word);

/// Scores places by how well they explain typed text.
class PlaceMatcher {
public:
    /// `text` must outlive it.
    PlaceMatcher(const TypedText& text, Tolerance tolerance);

    struct Match {
        double score = 0;     ///< a little over 3 for an exact name
        double explained = 0; ///< the share of the text that the place accounts for; a typo counts for less
        double covered = 0;   ///< the share of the name, or of the address, that was typed
    };

    /// The best reading of the text as one of the place's names, its address or its kind, with the rest saying where it
    /// is. All is 0 if there is none.
    Match match(const Place& place) const;

    /// Whether all the text is a name in the place's address, or that of the street or the town which it is.
    bool is_in_address_of(const Place& place) const;

private:
    /// Up to three typed words in a row, which may stand for one word of a name.
    struct Stretch {
        size_t first = 0;
        size_t count = 0;
        Words spellings;
        std::u32string letters;
    };

    /// For each typed word, how well it is explained: from 0 for not at all to 1 for exactly.
    using Fits = std::vector<double>;

    struct Alignment {
        double covered = 0;
        bool is_in_order = true;
    };

    double fit(const Stretch& typed, const std::string& word, size_t least_prefix) const;
    /// Explains as many of the unexplained words by the name as it can.
    Alignment align(const Words& name, Fits& fits) const;
    double share_explained(const Fits& fits) const;
    void explain_rest(const std::vector<std::pair<Words, double>>& surroundings, const Words& kind, Fits& fits) const;

    const TypedText& m_text;
    Tolerance m_tolerance;
    std::vector<Stretch> m_stretches;
    std::vector<double> m_weights; ///< of the typed words; their sum is 1
};

} // namespace osmdex
