#pragma once

#include "names/words.hpp"

namespace osmdex {

/// What someone has typed to find a name, and the terms that can stand for each of its words.
class TypedText {
public:
    static constexpr size_t most_bytes = 1024;
    static constexpr size_t most_words = 40;

    /// Throws UsageError for text that is blank, too long or not UTF-8. Punctuation alone has no words.
    explicit TypedText(std::string_view text);

    const Words& words() const { return m_words; }
    const std::string& in_lower_case() const { return m_lower_case; }

    /// The ways to write `count` words from `first` on as one: first as they were typed, and then with abbreviations
    /// made or spelled out.
    Words spellings(size_t first, size_t count) const;

    /// The terms of which an index must have one for a word, or else all of `pieces`.
    Words forms(size_t word) const;
    /// Empty unless the word is in a script without spaces.
    Words pieces(size_t word) const;

    /// Whether names with these terms have all the words.
    bool is_among(const Words& terms) const;

private:
    std::string m_lower_case;
    Words m_words;
};

} // namespace osmdex
