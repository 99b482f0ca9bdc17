#include "names/words.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <map>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

namespace osmdex {
namespace {

enum class Run { none, letters, digits, unspaced };

Run run_of(char32_t character) {
    const auto code = static_cast<UChar32>(character);
    if (code < 0x80) {
        return code >= '0' && code <= '9' ? Run::digits : (code >= 'a' && code <= 'z' ? Run::letters : Run::none);
    }
    const bool is_apostrophe = code >= 0x2b9 && code <= 0x2bf; // Unicode counts these as letters
    if ((U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) == 0 || is_apostrophe) {
        return Run::none;
    }
    UErrorCode ignored = U_ZERO_ERROR;
    const UScriptCode script = uscript_getScript(code, &ignored);
    const bool has_no_spaces = script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA ||
                               script == USCRIPT_HANGUL || character == U'ー' ||
                               u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
    return has_no_spaces ? Run::unspaced : Run::letters;
}

/// Appends a character of decomposed text in its plainest form, which for an accent is nothing.
void append_plain(UChar32 code, icu::UnicodeString& out) {
    // Unicode does not take these for other letters with a mark.
    static const std::map<UChar32, const char16_t*> plain_forms{
        {U'æ', u"ae"},
        {U'œ', u"oe"},
        {U'ø', u"o"},
        {U'đ', u"d"},
        {U'ð', u"d"},
        {U'þ', u"th"},
        {U'ħ', u"h"},
        {U'ı', u"i"},
        {U'ł', u"l"},
        {U'ŋ', u"n"},
        {U'ŧ', u"t"},
        {U'ĸ', u"q"},
        {U'ə', u"a"},
        {U'ɛ', u"e"},
        {U'ɔ', u"o"},
        {U'ɓ', u"b"},
        {U'ɗ', u"d"},
        {U'ƙ', u"k"},
        {U'ƒ', u"f"},
        {U'ґ', u"г"},
        // Arabic and Persian: the forms of yeh, kaf, heh and alef, and the stroke that only stretches a word.
        {0x649, u"\u064a"},
        {0x6cc, u"\u064a"},
        {0x6a9, u"\u0643"},
        {0x629, u"\u0647"},
        {0x671, u"\u0627"},
        {0x640, u""}};
    constexpr int kana_voicing = 8; // the class of the marks that make "ga" of "ka"
    if (const auto plain = plain_forms.find(code); plain != plain_forms.end()) {
        out += plain->second;
    } else if (const int digit = u_charDigitValue(code); digit >= 0) {
        out += UChar32{'0' + digit};
    } else if (code >= u'ァ' && code <= u'ヶ') {
        out += static_cast<UChar32>(code - u'ァ' + u'ぁ');
    } else if (u_getCombiningClass(code) == 0 || u_getCombiningClass(code) == kana_voicing) {
        out += code;
    }
}

std::string folded(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
        return lower_case(text);
    }
    UErrorCode status = U_ZERO_ERROR;
    const auto* decompose = icu::Normalizer2::getInstance(nullptr, "nfkc_cf", UNORM2_DECOMPOSE, status);
    const auto* compose = icu::Normalizer2::getNFCInstance(status);
    if (U_FAILURE(status) != 0) {
        fail("ICU failed: {}", u_errorName(status));
    }
    const auto parts =
        decompose->normalize(icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())}), status);
    icu::UnicodeString plain;
    for (int32_t i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) {
        append_plain(parts.char32At(i), plain);
    }
    std::string result;
    return compose->normalize(plain, status).toUTF8String(result);
}

bool takes_umlaut_e(std::string_view word) {
    return word.ends_with('a') || word.ends_with('o') || word.ends_with('u');
}

using Utf8 = boost::locale::utf::utf_traits<char>;

} // namespace

Words words_of(std::string_view text) {
    const std::string plain = folded(text);
    Words words;
    Run open = Run::none;
    for (auto next = plain.begin(); next != plain.end();) {
        const auto start = next;
        const char32_t character = Utf8::decode_valid(next);
        const Run run = run_of(character);
        if (run == Run::none) {
            open = open == Run::unspaced ? open : Run::none;
            continue;
        }
        if (std::exchange(open, run) != run) {
            words.emplace_back();
        }
        if (character != 'e' || !takes_umlaut_e(words.back())) {
            words.back().append(start, next);
        }
    }
    return words;
}

bool is_unspaced(std::string_view word) {
    const char* start = word.data();
    return !word.empty() && run_of(Utf8::decode_valid(start)) == Run::unspaced;
}

bool is_number(std::string_view word) {
    return !word.empty() && word.back() >= '0' && word.back() <= '9' && word[0] >= '0' && word[0] <= '9';
}

std::string joined(std::span<const std::string> words) {
    std::string result;
    for (bool follows_number = false; const std::string_view word : words) {
        if (std::exchange(follows_number, is_number(word)) && follows_number) {
            result += '_';
        }
        result += takes_umlaut_e(result) ? word.substr(std::min(word.find_first_not_of('e'), word.size())) : word;
    }
    return result;
}

std::u32string letters_of(std::string_view word) {
    return boost::locale::conv::utf_to_utf<char32_t>(word.begin(), word.end());
}

Words pieces_of(std::string_view word, size_t length) {
    const std::u32string letters = letters_of(word);
    Words pieces;
    for (size_t first = 0; first + length <= letters.size(); ++first) {
        pieces.push_back(boost::locale::conv::utf_to_utf<char>(letters.substr(first, length)));
    }
    return pieces;
}

void add_terms(const Words& name, Words& terms) {
    size_t initials = 0; // single letters in a row, as in "S.A.M."
    for (size_t i = 0; i < name.size(); ++i) {
        if (is_unspaced(name[i])) {
            terms.append_range(pieces_of(name[i], 1));
            terms.append_range(pieces_of(name[i], 2));
        } else {
            terms.push_back(name[i]);
        }
        if (i > 0) {
            terms.push_back(joined(std::span(name).subspan(i - 1, 2)));
        }
        initials = name[i].size() == 1 ? initials + 1 : 0;
        if (initials > 2 && (i + 1 == name.size() || name[i + 1].size() > 1)) {
            terms.push_back(joined(std::span(name).subspan(i + 1 - initials, initials)));
        }
    }
}

std::string terms_text(Words terms) {
    sort_unique(terms);
    return fmt::to_string(fmt::join(terms, " "));
}

} // namespace osmdex
