#include "query/name_words.hpp"

#include "base/error.hpp"

#include <map>
#include <memory>
#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

namespace osmdex {
namespace {

void check_icu(UErrorCode status) {
    if (U_FAILURE(status) != 0) {
        fail("ICU failed: {}", u_errorName(status));
    }
}

UScriptCode script_of(UChar32 letter) {
    UErrorCode ignored = U_ZERO_ERROR;
    return uscript_getScript(letter, &ignored);
}

bool is_combining_accent(UChar32 letter) {
    return letter >= 0x300 && letter <= 0x36f;
}

/// Appends a letter in lower case, and without its accents if it is Latin or Greek.
void append_folded(UChar32 letter, icu::UnicodeString& out) {
    // Unicode does not take these for other letters with a mark.
    static const std::map<UChar32, const char16_t*> plain_forms{
        {U'ß', u"ss"}, {U'æ', u"ae"}, {U'œ', u"oe"}, {U'ø', u"o"}, {U'đ', u"d"}, {U'ð', u"d"},
        {U'þ', u"th"}, {U'ħ', u"h"},  {U'ı', u"i"},  {U'ł', u"l"}, {U'ŀ', u"l"}, {U'ŋ', u"n"},
        {U'ŧ', u"t"},  {U'ĸ', u"q"},  {U'ə', u"a"},  {U'ɛ', u"e"}, {U'ɔ', u"o"}, {U'ɓ', u"b"},
        {U'ɗ', u"d"},  {U'ƙ', u"k"},  {U'ƒ', u"f"},  {U'ς', u"σ"}, {U'ё', u"е"}};
    letter = u_tolower(letter);
    const UScriptCode script = script_of(letter);
    const bool is_modern_greek = script == USCRIPT_GREEK && letter < 0x3cf;
    const bool is_wide_ascii = letter >= 0xff01 && letter <= 0xff5e;
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString parts;
    if (const auto plain = plain_forms.find(letter); plain != plain_forms.end()) {
        out += plain->second;
    } else if (letter > 0xbf && (script == USCRIPT_LATIN || is_modern_greek || is_wide_ascii) &&
               icu::Normalizer2::getNFKDInstance(status)->getDecomposition(letter, parts) != 0) {
        for (int32_t i = 0; i < parts.length(); ++i) {
            if (!is_combining_accent(parts[i])) {
                append_folded(parts[i], out);
            }
        }
    } else {
        out += letter;
    }
}

icu::UnicodeString without_accents_and_apostrophes(std::string_view name) {
    const auto text = icu::UnicodeString::fromUTF8({name.data(), static_cast<int32_t>(name.size())});
    icu::UnicodeString kept;
    for (int32_t i = 0; i < text.length(); ++i) {
        if (!is_combining_accent(text[i])) {
            kept += std::u16string_view(u"'‘’ʼ").contains(text[i]) ? u' ' : text[i];
        }
    }
    return kept;
}

bool is_unspaced_alphabet(UChar32 letter) {
    return u_getIntPropertyValue(letter, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

bool is_katakana(UChar32 letter) {
    return u_getIntPropertyValue(letter, UCHAR_WORD_BREAK) == U_WB_KATAKANA;
}

bool is_word_by_itself(UChar32 letter) {
    return script_of(letter) == USCRIPT_HAN || script_of(letter) == USCRIPT_HIRAGANA;
}

// ICU finds the words of Chinese, Japanese and Thai with a dictionary. A server has none: it takes each ideograph as a
// word, and a run of Katakana or Thai as one.
bool parts_words(icu::BreakIterator& breaks, UChar32 before, UChar32 after, int32_t position) {
    if (is_word_by_itself(before) || is_word_by_itself(after)) {
        return true;
    }
    const bool is_one_run =
        (is_katakana(before) && is_katakana(after)) || (is_unspaced_alphabet(before) && is_unspaced_alphabet(after));
    return !is_one_run && breaks.isBoundary(position) != 0;
}

icu::BreakIterator& word_breaks() {
    thread_local const auto breaks = [] {
        UErrorCode status = U_ZERO_ERROR;
        std::unique_ptr<icu::BreakIterator> made(icu::BreakIterator::createWordInstance(icu::Locale("sv"), status));
        check_icu(status);
        return made; // Swedish, as ICU keeps Unicode's rule for the colon only there
    }();
    return *breaks;
}

} // namespace

std::vector<std::string> name_words(std::string_view name) {
    const icu::UnicodeString text = without_accents_and_apostrophes(name);
    icu::BreakIterator& breaks = word_breaks();
    breaks.setText(text);
    std::vector<std::string> words;
    icu::UnicodeString word;
    bool is_word = false; // and not just spaces or punctuation
    for (int32_t position = 0; position < text.length();) {
        const UChar32 letter = text.char32At(position);
        append_folded(letter, word);
        is_word = is_word || u_isalnum(letter) != 0 || u_isUAlphabetic(letter) != 0 ||
                  u_hasBinaryProperty(letter, UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
        position = text.moveIndex32(position, 1);
        if (position == text.length() || parts_words(breaks, letter, text.char32At(position), position)) {
            if (std::exchange(is_word, false)) {
                word.toUTF8String(words.emplace_back());
            }
            word.remove();
        }
    }
    return words;
}

} // namespace osmdex
