#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace osmdex {

using Words = std::vector<std::string>;

/// The words of a name or of typed text, without case, accents, marks, letter variants and punctuation. `ae`, `oe` and
/// `ue` lose their `e`, so that they equal the umlauts. A run of digits is a word of its own. So is a run of a script
/// that has no spaces, even if someone has put some in.
Words words_of(std::string_view text);

bool is_unspaced(std::string_view word);
bool is_number(std::string_view word);

/// The word that these would be if they were written together. Two numbers stay apart.
std::string joined(std::span<const std::string> words);

/// The characters of a word.
std::u32string letters_of(std::string_view word);

/// Each run of `length` characters in a word.
Words pieces_of(std::string_view word, size_t length);

/// The term for a whole name. No single word has such a term.
inline std::string whole_term(std::span<const std::string> words) {
    return "=" + joined(words);
}

/// Appends the terms under which an index has a name: its words, and each two of them written together. A word of a
/// script without spaces gives its characters, and each two of those.
void add_terms(const Words& name, Words& terms);

/// The terms between spaces, each of them once.
std::string terms_text(Words terms);

} // namespace osmdex
