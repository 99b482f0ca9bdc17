#pragma once

#include "base/context.hpp"
#include "input/sorted_input.hpp"
#include "store/store.hpp"

namespace osmdex {

/// What a store knows of a source from its file alone. It has no number yet.
Source source_of_file(const SortedInput::FileSummary& file);

/// The times and the sources that a store of this data starts with.
StoreState state_of_import(const SortedInput& data, std::optional<Time> keep_history,
                           const std::vector<std::string>& names = {});

/// Makes a new store beside any old one, which stays whole until `publish`.
class StoreBuilder {
public:
    /// Takes the writer's lock. Throws if the folder holds a store, unless that may be replaced.
    StoreBuilder(const Path& folder, bool replace);

    const StoreFolder& folder() const { return m_folder; }

    /// `keep_history` is in seconds or StoreState::none; by default 30 days, or for a history file for ever.
    /// `names` are for the files' sources; where one is empty or missing, the file's name serves.
    StoreState fill(const SortedInput& data, std::optional<Time> keep_history,
                    const std::vector<std::string>& names = {});
    /// Adds the caller's own records.
    void write(const std::function<void(Transaction&)>& change);
    void publish() const { m_database->publish(); }

private:
    StoreFolder m_folder;
    /// Made by the first write, so that the old store can be migrated before that.
    std::optional<NewDatabase> m_database;
};

} // namespace osmdex
