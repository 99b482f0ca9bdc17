#include "src/store_arguments.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "indexer/loading/index_settings.hpp"
#include "src/region_argument.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace osmdex {

namespace {

/// In seconds. Months and years count at their longest, so that a store never keeps less than was asked.
Time parse_retention(std::string text) {
    constexpr Time longest = Time{10'000} * 366 * seconds_per_day;
    text = lower_case(trim(text));
    if (text == "all") {
        return StoreState::none;
    }
    if (text.starts_with('p')) {
        const Period period = parse_period(boost::to_upper_copy(text));
        return std::min(longest,
                        (period.months / 12 * 366 + period.months % 12 * 31) * seconds_per_day + period.seconds);
    }
    const std::string_view unit = trim(std::string_view(text).substr(text.find_last_of("0123456789") + 1));
    if (unit == "m" || unit.starts_with("mo") || unit.starts_with('y')) {
        fail<UsageError>(
            "write months and years as --time does, as in P6M or P1Y; a bare m could be minutes or months");
    }
    return parse_duration(text).count() / 1000;
}

} // namespace

void StoreArguments::declare(Options& options, const std::string& help) {
    options.group("Store");
    options.text("--store", "DIR", folder, help);
}

void StoreArguments::declare_settings(Options& options) {
    options.value("--region", "W,S,E,N|AREA|none", "Take only this area's changes from a wider feed",
                  [&](const std::string& text) {
                      region.emplace(text == "none" ? std::nullopt : std::optional(read_area_argument(text)));
                  });
    options.value("--keep-history", "PERIOD|all",
                  "Keep superseded versions this long, as in 90d, P6M or P1Y [30d; all for a history file]",
                  [&](const std::string& text) { keep_history = parse_retention(text); });
    options.list("--drop-output", "changesets|osmcha|queue", dropped_outputs,
                 "Forget an output, with what it has yet to publish; may be repeated");
}

const std::string& StoreArguments::required_folder() const {
    if (folder.empty()) {
        fail<UsageError>("name the store with --store DIR");
    }
    return folder;
}

ForSource<int64_t> parse_sequence(const std::string& text) {
    const auto [name, number] = split_source_name(text);
    return {name, Options::to_integer(number, 0, 999'999'999)};
}

} // namespace osmdex
