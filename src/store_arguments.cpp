#include "src/store_arguments.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "changesets/outputs.hpp"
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
    options.value("--region", "W,S,E,N|GEOJSON|none", "Take only this area's changes from a wider feed",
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

void StoreArguments::check_dropped_outputs() const {
    for (const std::string& name : dropped_outputs) {
        if (std::ranges::count(output_names, name) == 0) {
            fail<UsageError>("--drop-output: \"{}\" is not one of {}", name, fmt::join(output_names, ", "));
        }
    }
}

void StoreArguments::check_retention(bool has_history_index) const {
    if (has_history_index && keep_history.value_or(StoreState::none) != StoreState::none) {
        fail<UsageError>("the history index is updated from all earlier versions, so it needs --keep-history all");
    }
}

void StoreArguments::refuse_shorter_retention(Time stored) const {
    const Time wanted = keep_history.value_or(stored);
    if (wanted != StoreState::none && (stored == StoreState::none || wanted < stored)) {
        fail("the store in {} keeps its history for {}, and --keep-history would delete what is older than {}; add "
             "--force if that is meant",
             folder, stored == StoreState::none ? "ever" : format_duration(std::chrono::seconds(stored)),
             format_duration(std::chrono::seconds(wanted)));
    }
}

void StoreArguments::write_settings(Transaction& transaction) const {
    if (region) {
        write_region(transaction, *region);
    }
    if (keep_history) {
        write_retention(transaction, *keep_history);
    }
    for (const std::string& name : dropped_outputs) {
        forget_output(transaction, name);
    }
}

} // namespace osmdex
