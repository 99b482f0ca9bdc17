#pragma once

#include "base/context.hpp"
#include "input/sorted_input.hpp"
#include "store/store.hpp"

namespace osmdex {

/// The times and the place in a feed that a store of this data starts with.
StoreState state_of_import(const SortedInput& data, std::optional<Time> keep_history);

/// Makes a new store beside any old one, which stays whole until `publish`.
class StoreBuilder {
public:
    /// Takes the writer's lock. Throws if the folder holds a store, unless that may be replaced.
    StoreBuilder(const Path& folder, bool replace);
    /// Removes what was not published.
    ~StoreBuilder();

    /// `keep_history` is in seconds or StoreState::none; by default 30 days, or for a history file for ever.
    StoreState fill(const SortedInput& data, std::optional<Time> keep_history);

    /// Adds the caller's own records.
    void write(const std::function<void(Transaction&)>& change);

    /// Makes the store safe from crashes.
    void sync() const { m_database->sync(); }

    void publish();

private:
    StoreFolder m_folder;
    Path m_file;
    std::optional<Database> m_database;
};

} // namespace osmdex
