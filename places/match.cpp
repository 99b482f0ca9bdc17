#include "places/match.hpp"

#include "base/strings.hpp"
#include "names/name_keys.hpp"
#include "places/place_document.hpp"
#include <cmath>
#include <numeric>
#include <set>

namespace osmdex {
namespace {

constexpr size_t most_words_in_compound = 3;

/// Whether at most `edits` wrong, missing, extra or swapped letters make one of the other.
bool is_within_edits(std::u32string_view one, std::u32string_view other, int edits) {
    const auto same = std::ranges::mismatch(one, other).in1 - one.begin();
    one.remove_prefix(same);
    other.remove_prefix(same);
    if (one.empty() || other.empty() || edits == 0) {
        return std::cmp_less_equal(std::max(one.size(), other.size()), edits);
    }
    const bool is_swap = one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
    return (is_swap && is_within_edits(one.substr(2), other.substr(2), edits - 1)) ||
           is_within_edits(one.substr(1), other.substr(1), edits - 1) ||
           is_within_edits(one.substr(1), other, edits - 1) || is_within_edits(one, other.substr(1), edits - 1);
}

bool means_kind(const std::string& word, const Words& kind) {
    return std::ranges::find_first_of(kind, kinds_meant(word)) != kind.end();
}

size_t bytes_in(std::span<const std::string> words) {
    return std::ranges::fold_left(words, size_t{0},
                                  [](size_t sum, const std::string& word) { return sum + word.size(); });
}

/// The names of where a place is, each with how much it counts. People name the town rather than anything else.
std::vector<std::pair<Words, double>> surroundings_of(const Place& place) {
    std::vector<std::pair<Words, double>> names;
    for (const auto& [layer, tags] : place.address) {
        for (const auto& [key, name] : tags) {
            names.emplace_back(words_of(name), layer == Layer::city ? 1 : 0.9);
        }
    }
    names.emplace_back(words_of(place.postcode), 1);
    names.emplace_back(words_of(place.street), 0.9);
    for (Words& number : house_numbers(place)) {
        names.emplace_back(std::move(number), 0.9);
    }
    for (const std::string& name : place.also_in) {
        names.emplace_back(words_of(name), 0.93);
    }
    return names;
}

} // namespace

bool is_linking_word(std::string_view word) {
    constexpr std::array<std::string_view, 9> words{"in", "near", "at", "bei", "im", "a", "en", "em", "the"};
    return std::ranges::contains(words, word);
}

Words kinds_meant(const std::string& word) {
    Words kinds{word};
    if (word.size() > 3 && word.ends_with('s')) {
        kinds.push_back(word.substr(0, word.size() - 1));
        kinds.push_back(word.ends_with("ies") ? word.substr(0, word.size() - 3) + "y"
                                              : word.substr(0, word.size() - 2));
    }
    return kinds;
}

PlaceMatcher::PlaceMatcher(const TypedText& text, Tolerance tolerance) : m_text(text), m_tolerance(tolerance) {
    const Words& words = text.words();
    for (size_t first = 0; first < words.size(); ++first) {
        for (size_t count = 1; count <= most_words_in_compound && first + count <= words.size(); ++count) {
            Words spellings = text.spellings(first, count);
            std::u32string letters = letters_of(spellings[0]);
            m_stretches.push_back({first, count, std::move(spellings), std::move(letters)});
        }
        m_weights.push_back(std::clamp(static_cast<double>(words[first].size()), 3.0, 8.0));
    }
    const double sum = std::reduce(m_weights.begin(), m_weights.end());
    std::ranges::for_each(m_weights, [&](double& weight) { weight /= sum; });
}

double PlaceMatcher::fit(const Stretch& typed, const std::string& word, size_t least_prefix) const {
    const std::string& text = typed.spellings[0];
    if (std::ranges::contains(typed.spellings, word)) {
        return text == word ? 1 : 0.95;
    }
    const bool is_last = typed.first + typed.count == m_text.words().size();
    if (is_last && m_tolerance.completes_last_word && text.size() >= least_prefix && word.starts_with(text)) {
        return is_number(text) ? 0.5 : 0.86;
    }
    if (m_tolerance.typos == 0 || typed.letters.size() < 3 || text[0] != word[0] ||
        text.find_first_of("0123456789") != std::string::npos) {
        return 0;
    }
    const std::u32string letters = letters_of(word);
    if (is_within_edits(typed.letters, letters, 1)) {
        return 0.8;
    }
    return m_tolerance.typos > 1 && std::max(typed.letters.size(), letters.size()) > 5 &&
                   is_within_edits(typed.letters, letters, 2)
               ? 0.6
               : 0;
}

PlaceMatcher::Alignment PlaceMatcher::align(const Words& name, Fits& fits) const {
    struct Pair {
        double fit;
        const Stretch* typed;
        size_t first;
        size_t count;
    };
    if (std::ranges::all_of(fits, [](double one) { return one == 0; }) && joined(name) == joined(m_text.words())) {
        std::ranges::fill(fits, 1);
        return {1};
    }
    std::vector<Pair> pairs;
    for (size_t first = 0; first < name.size(); ++first) {
        for (size_t count = 1; count <= most_words_in_compound && first + count <= name.size(); ++count) {
            const std::string word = joined(std::span(name).subspan(first, count));
            // A prefix must reach into the last of the words.
            const size_t least_prefix = word.size() + 1 - std::min(word.size(), name[first + count - 1].size());
            for (const Stretch& typed : m_stretches) {
                const bool is_part = typed.count == 1 && count == 1 && is_unspaced(word) &&
                                     word != typed.spellings[0] && word.contains(typed.spellings[0]);
                if (const double found = is_part ? 0.9 : fit(typed, word, least_prefix); found > 0) {
                    pairs.push_back({found - 0.005 * static_cast<double>(typed.count + count - 2), &typed, first,
                                     is_part ? 0 : count});
                }
            }
        }
    }
    std::ranges::stable_sort(pairs, std::greater{}, &Pair::fit);
    std::vector<bool> is_used(name.size());
    std::map<size_t, size_t> order;
    double covered = 0;
    for (const Pair& pair : pairs) {
        const auto typed = std::span(fits).subspan(pair.typed->first, pair.typed->count);
        const auto used = std::ranges::subrange(is_used.begin() + static_cast<ptrdiff_t>(pair.first),
                                                is_used.begin() + static_cast<ptrdiff_t>(pair.first + pair.count));
        if (std::ranges::all_of(typed, [](double one) { return one == 0; }) && !std::ranges::contains(used, true)) {
            std::ranges::fill(typed, pair.fit);
            std::ranges::fill(used, true);
            // What is yet to be typed of a word counts for a little less.
            const auto whole = static_cast<double>(bytes_in(std::span(name).subspan(pair.first, pair.count)));
            const auto given = static_cast<double>(pair.typed->spellings[0].size());
            covered +=
                pair.count == 0 ? given : (pair.fit > 0.9 || given > whole ? whole : std::lerp(given, whole, 0.8));
            order[pair.typed->first] = pair.first;
        }
    }
    return {std::min(1.0, covered / static_cast<double>(std::max<size_t>(bytes_in(name), 1))),
            std::ranges::is_sorted(order, {}, &std::pair<const size_t, size_t>::second)};
}

double PlaceMatcher::share_explained(const Fits& fits) const {
    return std::inner_product(fits.begin(), fits.end(), m_weights.begin(), 0.0);
}

void PlaceMatcher::explain_rest(const std::vector<std::pair<Words, double>>& surroundings, const Words& kind,
                                Fits& fits) const {
    const Fits before = fits;
    for (const auto& [name, weight] : surroundings) {
        Fits tried = before;
        const double worth = weight * (0.75 + 0.25 * align(name, tried).covered);
        for (size_t i = 0; i < fits.size(); ++i) {
            fits[i] = before[i] > 0 ? before[i] : std::max(fits[i], tried[i] * worth);
        }
    }
    for (size_t i = 0; i < fits.size(); ++i) {
        const std::string& word = m_text.words()[i];
        if (fits[i] == 0 && (is_linking_word(word) || means_kind(word, kind))) {
            fits[i] = 0.75;
        }
    }
}

PlaceMatcher::Match PlaceMatcher::match(const Place& place) const {
    const Words kind = kind_words(place);
    std::optional<std::vector<std::pair<Words, double>>> surroundings;
    Match best;
    const auto consider = [&](Fits fits, double covered, double bonus) {
        const double by_itself = share_explained(fits);
        if (covered == 0) {
            return;
        }
        if (std::ranges::contains(fits, 0.0)) {
            explain_rest(surroundings ? *surroundings : surroundings.emplace(surroundings_of(place)), kind, fits);
        }
        const double explained = share_explained(fits);
        const double score = 2 * explained + covered + 0.3 * by_itself + bonus;
        best = score > best.score ? Match{score, explained, covered} : best;
    };
    const Fits none(m_weights.size());

    std::set<std::string_view> tried;
    const std::string_view main_name = shown_name(place.names);
    for (const auto& [key, value] : place.names) {
        for (const Words& name : tried.insert(value).second ? names_in(value) : std::vector<Words>()) {
            Fits fits = none;
            const Alignment found = align(name, fits);
            // Michal and Michael have the same words, so the very spelling counts too.
            const bool is_whole = joined(name) == joined(m_text.words());
            const double exactness = is_whole ? (lower_case(value) == m_text.in_lower_case() ? 0.13 : 0.1) : 0;
            consider(fits, found.covered, (value == main_name ? 0.02 : 0) + exactness - (found.is_in_order ? 0 : 0.25));
        }
    }
    for (const Words& number : place.street.empty() ? std::vector<Words>() : house_numbers(place)) {
        Fits fits = none;
        const double of_street = align(words_of(place.street), fits).covered;
        const double of_number = align(number, fits).covered;
        if (of_street > 0 && (of_number > 0 || !m_tolerance.needs_house_number)) {
            consider(fits, 0.6 * of_street + 0.4 * of_number, place.names.empty() ? 0.05 : 0);
        }
    }
    Fits fits = none;
    double of_kind = 0;
    for (size_t i = 0; i < fits.size(); ++i) {
        if (means_kind(m_text.words()[i], kind)) {
            fits[i] = 0.95;
            of_kind += 1.0 / static_cast<double>(kind.size());
        }
    }
    consider(fits, 0.7 * std::min(of_kind, 1.0), 0);
    return best;
}

bool PlaceMatcher::is_in_address_of(const Place& place) const {
    auto names = surroundings_of(place);
    for (const auto& [key, value] : place.layer != Layer::house ? place.names : NameTags()) {
        for (Words& name : names_in(value)) {
            names.emplace_back(std::move(name), 1);
        }
    }
    return std::ranges::any_of(names, [&](const auto& name) {
        Fits fits(m_weights.size());
        return align(name.first, fits).covered >= 0.5 && !std::ranges::contains(fits, 0.0);
    });
}

} // namespace osmdex
