#include "pipeline/store_choices.hpp"

#include "base/error.hpp"
#include "base/units.hpp"
#include "changesets/outputs.hpp"
#include "store/retention.hpp"

namespace osmdex {

void StoreChoices::check_dropped_outputs() const {
    for (const std::string& name : dropped_outputs) {
        if (!std::ranges::contains(output_names, name)) {
            fail<UsageError>("--drop-output: \"{}\" is not one of {}", name, fmt::join(output_names, ", "));
        }
    }
}

void StoreChoices::check_retention(bool has_history_index) const {
    if (has_history_index && keep_history.value_or(StoreState::none) != StoreState::none) {
        fail<UsageError>("the history index is updated from all earlier versions, so it needs --keep-history all");
    }
}

void StoreChoices::refuse_shorter_retention(Time stored) const {
    const Time wanted = keep_history.value_or(stored);
    if (is_shorter_retention(wanted, stored)) {
        fail("the store in {} keeps its history for {}, and --keep-history would delete what is older than {}; add "
             "--force if that is meant",
             folder, stored == StoreState::none ? "ever" : format_duration(std::chrono::seconds(stored)),
             format_duration(std::chrono::seconds(wanted)));
    }
}

void StoreChoices::find_region(const ShapeFinder& find) {
    if (region && *region) {
        region->emplace(RegionChoice{(*region)->area(find)});
    }
}

void StoreChoices::write_settings(Transaction& transaction) const {
    if (region) {
        write_region(transaction,
                     region->transform([](const RegionChoice& choice) { return std::get<Region>(choice.given); }));
    }
    if (keep_history) {
        write_retention(transaction, *keep_history);
    }
    for (const std::string& name : dropped_outputs) {
        forget_output(transaction, name);
    }
}

} // namespace osmdex
