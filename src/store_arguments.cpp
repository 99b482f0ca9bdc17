#include "src/store_arguments.hpp"

#include "base/error.hpp"
#include "pipeline/settings.hpp"
#include "src/region_argument.hpp"

namespace osmdex {

void StoreArguments::declare(Options& options, const std::string& help) {
    options.group("Store");
    options.text("--store", "DIR", folder, help);
}

void StoreArguments::declare_settings(Options& options) {
    options.value("--region", "W,S,E,N|GEOJSON|none", "Take only this area's changes from a wider feed",
                  [&](const std::string& text) {
                      region.emplace(text == "none" ? std::nullopt : std::optional(read_region_argument(text)));
                  });
    options.value("--keep-history", "DURATION|all", "Keep superseded versions this long [30d; all for a history file]",
                  [&](const std::string& text) {
                      keep_history = text == "all" ? StoreState::none : parse_duration(text).count() / 1000;
                  });
}

const std::string& StoreArguments::required_folder() const {
    if (folder.empty()) {
        fail<UsageError>("name the store with --store DIR");
    }
    return folder;
}

void StoreArguments::check_retention(bool has_history_index) const {
    if (has_history_index && keep_history.value_or(StoreState::none) != StoreState::none) {
        fail<UsageError>("the history index is updated from all earlier versions, so it needs --keep-history all");
    }
}

void StoreArguments::write_settings(Transaction& transaction) const {
    if (region) {
        write_region(transaction, *region);
    }
    StoreState state = StoreState::read(transaction);
    state.keep_history = keep_history.value_or(state.keep_history);
    state.write(transaction);
}

} // namespace osmdex
