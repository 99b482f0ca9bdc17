#include "places/interpolation.hpp"

#include "base/strings.hpp"
#include <cmath>
#include <numbers>

namespace osmdex {
namespace {

/// Whether it is a house number such as 12a.
bool ends_in_letter(std::string_view number) {
    return number.size() > 1 && number.back() > 0 && std::isalpha(number.back()) != 0;
}

} // namespace

std::vector<std::pair<std::string, Location>> interpolated_houses(std::string_view rule, std::string_view first,
                                                                  std::string_view last, Points path) {
    constexpr int64_t most_houses = 1000; // more is a slip in one of the numbers
    const std::string_view stem = first.substr(0, first.size() - 1);
    const bool counts_letters = rule == "alphabetic" && ends_in_letter(first) && ends_in_letter(last) &&
                                stem == last.substr(0, last.size() - 1) && std::abs(first.back() - last.back()) < 26;
    const std::optional<int64_t> from = counts_letters ? first.back() : parse_number<uint32_t>(first);
    const std::optional<int64_t> to = counts_letters ? last.back() : parse_number<uint32_t>(last);
    int64_t step = parse_number<uint16_t>(rule).value_or(rule == "all" || counts_letters ? 1 : 0);
    step = rule == "odd" || rule == "even" ? 2 : step;
    std::vector<std::pair<std::string, Location>> houses;
    if (!from || !to || step == 0 || (*to - *from) % step != 0 || std::abs(*to - *from) / step > most_houses) {
        return houses;
    }
    const int64_t steps = std::abs(*to - *from) / step;
    for (int64_t i = 1; i < steps; ++i) {
        const int64_t number = *from + (*to - *from) / steps * i;
        houses.emplace_back(counts_letters ? fmt::format("{}{}", stem, static_cast<char>(number))
                                           : std::to_string(number),
                            point_along(path, static_cast<double>(i) / static_cast<double>(steps)));
    }
    return houses;
}

Location point_along(Points path, double share) {
    const double x_scale = std::cos(path[0].lat() * std::numbers::pi / 180);
    std::vector<double> reached{0};
    for (size_t i = 1; i < path.size(); ++i) {
        reached.push_back(reached.back() +
                          std::hypot((path[i].lon() - path[i - 1].lon()) * x_scale, path[i].lat() - path[i - 1].lat()));
    }
    const double wanted = share * reached.back();
    const size_t end = std::ranges::lower_bound(reached, wanted) - reached.begin();
    if (end == 0) {
        return path[0];
    }
    const double part = (wanted - reached[end - 1]) / (reached[end] - reached[end - 1]);
    return Location::from_degrees(std::lerp(path[end - 1].lon(), path[end].lon(), part),
                                  std::lerp(path[end - 1].lat(), path[end].lat(), part));
}

} // namespace osmdex
