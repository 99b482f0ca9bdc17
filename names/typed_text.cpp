#include "names/typed_text.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include <map>

namespace osmdex {
namespace {

/// For each word, the others that can mean the same.
const std::multimap<std::string, std::string, std::less<>>& abbreviations() {
    static const auto table = [] {
        // Each is an abbreviation, and then what it can stand for.
        constexpr std::array entries{"st street saint sankt sant",
                                     "str strasse street strada straat",
                                     "ave avenue avenida",
                                     "av avenue avenida avinguda",
                                     "avda avenida avinguda",
                                     "rd road",
                                     "blvd boulevard",
                                     "bd boulevard",
                                     "dr drive doctor doktor doutor",
                                     "ln lane",
                                     "ct court",
                                     "pl place platz plaza placa",
                                     "pza plaza piazza",
                                     "sq square",
                                     "hwy highway",
                                     "pkwy parkway",
                                     "ctra carretera",
                                     "mt mount mont",
                                     "ft fort",
                                     "ste sainte",
                                     "sta santa",
                                     "sto santo",
                                     "hbf hauptbahnhof",
                                     "bhf bahnhof",
                                     "ul ulica",
                                     "ул улица",
                                     "пр проспект",
                                     "пл площадь",
                                     "пер переулок"};
        std::multimap<std::string, std::string, std::less<>> both_ways;
        for (const char* entry : entries) {
            const Words words = words_of(entry);
            for (const std::string& meaning : std::span(words).subspan(1)) {
                both_ways.insert({{words[0], meaning}, {meaning, words[0]}});
            }
        }
        return both_ways;
    }();
    return table;
}

Words spellings_of(const std::string& word) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> endings{
        {{"str", "strasse"}, {"strasse", "str"}, {"str", "straat"}, {"pl", "platz"}, {"platz", "pl"}}};
    Words spellings{word};
    for (auto [other, end] = abbreviations().equal_range(word); other != end; ++other) {
        spellings.push_back(other->second);
    }
    for (const auto& [ending, other] : endings) {
        if (word.size() > ending.size() && word.ends_with(ending)) {
            spellings.push_back(word.substr(0, word.size() - ending.size()).append(other));
        }
    }
    return spellings;
}

} // namespace

TypedText::TypedText(std::string_view text) : m_lower_case(lower_case(trim(text))) {
    if (trim(text).empty() || !is_utf8(text)) {
        fail<UsageError>("give some words, in UTF-8");
    }
    m_words = text.size() <= most_bytes ? words_of(text) : Words();
    if (text.size() > most_bytes || m_words.size() > most_words) {
        fail<UsageError>("the text is over the limit of {} bytes and {} words", most_bytes, most_words);
    }
}

Words TypedText::spellings(size_t first, size_t count) const {
    // Of a compound, only the last part is abbreviated.
    Words parts(std::from_range, std::span(m_words).subspan(first, count));
    Words result;
    for (std::string& last : spellings_of(parts.back())) {
        parts.back() = std::move(last);
        result.push_back(joined(parts));
    }
    return result;
}

Words TypedText::forms(size_t word) const {
    constexpr size_t most_parts = 3;
    Words result{whole_term(m_words)};
    for (size_t first = word + 1 - std::min(word + 1, most_parts); first <= word; ++first) {
        for (size_t count = word + 1 - first; count <= most_parts && first + count <= m_words.size(); ++count) {
            result.append_range(spellings(first, count));
        }
    }
    result.push_back("=" + m_words[word]); // a name of several words that was typed as one
    sort_unique(result);
    return result;
}

Words TypedText::pieces(size_t word) const {
    return is_unspaced(m_words[word]) ? pieces_of(m_words[word], 2) : Words();
}

bool TypedText::is_among(const Words& terms) const {
    if (terms.empty()) {
        return false;
    }
    const auto is_term = [&](const std::string& term) { return std::ranges::contains(terms, term); };
    for (size_t word = 0; word < m_words.size(); ++word) {
        const Words all_of_these = pieces(word);
        if (std::ranges::none_of(forms(word), is_term) &&
            (all_of_these.empty() || !std::ranges::all_of(all_of_these, is_term))) {
            return false;
        }
    }
    return !m_words.empty();
}

} // namespace osmdex
