#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "filter/term.hpp"

#include "osm/tag_values.hpp"
#include <cmath>
#include <re2/re2.h>

namespace osmdex {
namespace {

constexpr size_t longest_filter = 100'000;
constexpr int deepest_nesting = 100;
constexpr int most_patterns = 100;

void negate(Term& term) {
    if (auto* group = std::get_if<Term::Group>(&term.test)) {
        group->needs_all = !group->needs_all;
        std::ranges::for_each(group->terms, negate);
    } else {
        term.negated = !term.negated;
    }
}

Term numbers_term(Term::NumberIn::Subject subject, std::vector<int64_t> numbers) {
    sort_unique(numbers);
    Term::NumberIn test{subject, {}};
    std::ranges::for_each(numbers, [&](int64_t number) { test.ranges.emplace_back(number, number); });
    return {test};
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_text(text), m_rest(text) {}

    Term filter() {
        Term term = skip_space().empty() ? Term{} : group(false);
        if (!skip_space().empty()) {
            expected(m_rest.starts_with(')') || m_text[m_text.size() - m_rest.size() - 1] <= ' '
                         ? "`and`, `or` or the end; put text with spaces in \"quotes\""
                         : "`and`, `or` or the end; put text with other than A-Z, a-z, 0-9 and _:- in \"quotes\"");
        }
        return term;
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        const auto is_first_byte = [](unsigned char c) { return (c & 0xc0U) != 0x80; };
        const auto column = 1 + std::ranges::count_if(m_text.substr(0, m_text.size() - m_rest.size()), is_first_byte);
        fail<UsageError>("column {} of the filter, at {}: {}", column,
                         m_rest.empty() ? "its end" : fmt::format("`{:.20}`", m_rest), reason);
    }

    [[noreturn]] void expected(const std::string& what) {
        skip_space();
        refuse("expected " + what);
    }

    std::string_view take(size_t count) {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    std::string_view skip_space() {
        take(m_rest.find_first_not_of(" \t\r\n"));
        return m_rest;
    }

    bool accept(std::string_view symbol) { return skip_space().starts_with(symbol) && !take(symbol.size()).empty(); }

    void require(std::string_view symbol, const std::string& what) {
        if (!accept(symbol)) {
            expected(what);
        }
    }

    std::string_view next_word() {
        skip_space();
        return m_rest.substr(
            0, m_rest.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:-"));
    }

    bool accept_word(std::string_view word) { return next_word() == word && accept(word); }

    /// Runs `attempt`, and goes back to where it began unless it returns true.
    template <typename Attempt>
    bool tentatively(Attempt attempt) {
        const std::string_view start = m_rest;
        if (attempt()) {
            return true;
        }
        m_rest = start;
        return false;
    }

    Term group(bool needs_all) {
        Term::Group group{needs_all, {}};
        do {
            group.terms.push_back(needs_all ? operand() : this->group(true));
        } while (accept_word(needs_all ? "and" : "or"));
        return group.terms.size() == 1 ? std::move(group.terms[0]) : Term{std::move(group)};
    }

    Term operand() {
        bool negated = false;
        std::optional<Term> term;
        while (!(term = tag_test()) && accept_word("not")) {
            negated = !negated;
        }
        if (!term && accept("(")) {
            if (++m_depth > deepest_nesting) {
                refuse(fmt::format("brackets are nested over {} deep", deepest_nesting));
            }
            term = group(false);
            require(")", "`and`, `or` or `)`");
            --m_depth;
        } else if (!term) {
            term = selector();
        }
        if (negated) {
            negate(*term);
        }
        return std::move(*term);
    }

    /// Reads a word or quoted text. In a regular expression, a backslash is kept unless it escapes `"` or `\`, so that
    /// `"\d"` reaches RE2 as `\d`.
    std::optional<std::string> string(bool is_pattern = false) {
        if (!accept("\"")) {
            return next_word().empty() ? std::nullopt : std::optional(std::string(take(next_word().size())));
        }
        for (std::string text;;) {
            text += take(m_rest.find_first_of("\"\\"));
            if (m_rest.empty() || m_rest == "\\") {
                refuse("expected a closing `\"`");
            }
            if (take(1) == "\"") {
                return text;
            }
            const char escaped = take(1)[0];
            if (is_pattern && escaped != '"' && escaped != '\\') {
                text.append(1, '\\').append(1, escaped);
            } else {
                text += escaped == 'n' ? '\n' : (escaped == 'r' ? '\r' : (escaped == 't' ? '\t' : escaped));
            }
        }
    }

    std::string value(bool is_pattern = false) {
        auto text = string(is_pattern);
        if (!text) {
            expected("a word, or text in straight double quotes");
        }
        return std::move(*text);
    }

    std::optional<Term> tag_test() {
        std::optional<Term> term;
        tentatively([&] {
            const auto key = string();
            const bool negated = key && accept("!");
            if (key && accept("=")) {
                term = {Term::TagIs{*key, accept("*") ? std::vector<std::string>() : std::vector{value()}}, negated};
            } else if (key && accept("~")) {
                term = {Term::TagMatches{*key, pattern()}, negated};
            } else if (key && !negated && accept_word("in") && accept("(")) {
                Term::TagIs test{*key, {}};
                list([&] { test.values.push_back(value()); });
                sort_unique(test.values);
                term = {test};
            } else if (key && !negated && *key != "not" && accept_word("has")) { // in `not has=yes`, `has` is a key
                term = {Term::TagHasItem{*key, item()}};
            } else if (key && !negated && (skip_space().starts_with('<') || m_rest.starts_with('>'))) {
                term = {comparison(*key)};
            }
            return term.has_value();
        });
        return term;
    }

    std::string item() {
        const std::string_view start = skip_space();
        const std::string text = value();
        if (text.contains(';') || trim(text).empty()) {
            m_rest = start;
            refuse("expected one item of a list; for several, write `key has a or key has b`");
        }
        return std::string(trim(text));
    }

    Term::TagCompares comparison(const std::string& key) {
        using enum Term::TagCompares::Relation;
        const bool is_upper_bound = take(1) == "<";
        const bool includes_bound = accept("=");
        const std::string_view start = skip_space();
        std::optional<double> bound;
        if (start.starts_with('"')) {
            bound = number_in(key, value());
        } else {
            const double sign = accept("-") ? -1 : 1;
            bound = number<double>().transform([&](double size) { return sign * size + 0.0; });
        }
        if (!bound) {
            m_rest = start;
            refuse("expected a number, as in `ele>2000`; put one with a unit in quotes, as in `maxspeed<=\"30 mph\"`");
        }
        if (is_upper_bound) {
            return {key, includes_bound ? at_most : below, *bound};
        }
        return {key, includes_bound ? at_least : above, *bound};
    }

    std::shared_ptr<const RE2> pattern() {
        const std::string_view start = skip_space();
        auto compiled = std::make_shared<const RE2>(value(true), RE2::Quiet);
        if (!compiled->ok() || ++m_patterns > most_patterns) {
            m_rest = start;
            refuse(compiled->ok() ? fmt::format("there are over {} regular expressions", most_patterns)
                                  : "expected a regular expression in RE2's syntax; " + compiled->error());
        }
        return compiled;
    }

    /// Reads items between commas, and the closing bracket. The opening bracket has been read already.
    template <typename Item>
    void list(Item item) {
        do {
            item();
        } while (accept(","));
        require(")", "`,` or `)`");
    }

    template <typename Value, size_t Count>
    Value one_of(const std::array<Value, Count>& values, const std::string& what) {
        const auto found = std::ranges::find_if(values, [&](Value value) { return accept_word(name_of(value)); });
        if (found == values.end()) {
            expected(what);
        }
        return *found;
    }

    Term selector() {
        const auto named = [&](std::string_view name) {
            return tentatively([&] { return accept(name) && accept(":"); });
        };
        if (named("type")) {
            return {one_of(all_types, "`node`, `way` or `relation`")};
        }
        if (named("geometry")) {
            return {one_of(all_kinds, "`point`, `line`, `polygon` or `other`")};
        }
        using Number = Term::NumberIn;
        for (const auto& [name, subject] :
             {std::pair{"id", Number::id}, {"changeset", Number::changeset}, {"contributor", Number::contributor}}) {
            if (named(name)) {
                return numbers(subject);
            }
        }
        for (const auto& [name, quantity] : {std::pair{"area", Quantity::area},
                                             {"length", Quantity::length},
                                             {"perimeter", Quantity::perimeter},
                                             {"geometry.vertices", Quantity::vertices},
                                             {"geometry.outers", Quantity::outers},
                                             {"geometry.inners", Quantity::inners},
                                             {"geometry.roundness", Quantity::roundness},
                                             {"geometry.squareness", Quantity::squareness}}) {
            if (named(name)) {
                return quantity_in(quantity);
            }
        }
        expected(
            string()
                ? "`=`, `!=`, `~`, `<`, `>`, `has` or `in (` after the key, as in `building=*`; a key with other than "
                  "A-Z, a-z, 0-9 and _:- needs \"quotes\""
                : "a test such as `amenity=cafe` or `type:way`, `not`, or `(`");
    }

    template <typename Number>
    std::optional<Number> number() {
        static const RE2 form(std::is_integral_v<Number> ? R"(^(\d+))" : R"(^(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?))");
        std::string digits;
        skip_space();
        if (!RE2::PartialMatch({m_rest.data(), m_rest.size()}, form, &digits)) {
            return std::nullopt;
        }
        const auto parsed = parse_number<Number>(digits);
        if (!parsed) {
            refuse("the number is out of range");
        }
        take(digits.size());
        return parsed;
    }

    int64_t integer() {
        const auto found = number<int64_t>();
        if (!found) {
            expected("a whole number");
        }
        return *found;
    }

    /// The rest of a range after its opening bracket; nothing if it is no range.
    template <typename Number>
    std::optional<std::pair<Number, Number>> range() {
        std::optional<Number> least;
        const auto read_start = [&] {
            least = number<Number>();
            return accept("..");
        };
        if (!tentatively(read_start)) {
            return std::nullopt;
        }
        const auto most = number<Number>();
        if (!least && !most) {
            expected("a number");
        }
        require(")", most ? "`)`" : "a number or `)`");
        return std::pair(least.value_or(std::numeric_limits<Number>::lowest()),
                         most.value_or(std::numeric_limits<Number>::max()));
    }

    Term numbers(Term::NumberIn::Subject subject) {
        const bool bracketed = accept("(");
        if (const auto ends = bracketed ? range<int64_t>() : std::nullopt) {
            return {Term::NumberIn{subject, {std::minmax(ends->first, ends->second)}}};
        }
        const bool typed = subject == Term::NumberIn::id && parse_type(next_word());
        PerType<std::vector<int64_t>> found;
        const auto item = [&] {
            const Type type = typed ? one_of(all_types, "`node/`, `way/` or `relation/`") : Type::node;
            if (typed) {
                require("/", "`/`");
            }
            found[type].push_back(integer());
        };
        if (bracketed) {
            list(item);
        } else {
            item();
        }
        Term::Group any{false, {}};
        for (const Type type : all_types) {
            if (typed && !found[type].empty()) {
                any.terms.push_back({Term::Group{true, {{type}, numbers_term(subject, found[type])}}});
            }
        }
        return typed ? Term{any} : numbers_term(subject, found[Type::node]);
    }

    Term quantity_in(Quantity quantity) {
        const bool counts_rings = quantity == Quantity::outers || quantity == Quantity::inners;
        std::optional<std::pair<double, double>> ends;
        if (accept("(")) {
            ends = counts_rings || quantity == Quantity::vertices ? decltype(ends)(range<int64_t>()) : range<double>();
        } else if (counts_rings) {
            const auto count = static_cast<double>(integer());
            ends = {count, count};
        }
        if (!ends) {
            expected("a range such as `(1..5)`, `(1..)` or `(..5)`");
        }
        return {Term::QuantityIn{quantity, ends->first, ends->second}};
    }

    std::string_view m_text;
    std::string_view m_rest;
    int m_depth = 0;
    int m_patterns = 0;
};

} // namespace

Term parse_filter(std::string_view text) {
    if (text.size() > longest_filter || !is_utf8(text)) {
        fail<UsageError>("a filter must be UTF-8 text of at most {} bytes", longest_filter);
    }
    return Parser(without_byte_order_mark(text)).filter();
}

} // namespace osmdex
