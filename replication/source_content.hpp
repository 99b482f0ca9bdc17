#pragma once

#include "input/sorted_input.hpp"
#include "store/store.hpp"

namespace osmdex {

/// What became of the objects when a source's content was replaced.
struct ContentCounts {
    uint64_t held_before = 0; ///< by the source
    uint64_t changed = 0;     ///< objects that are new to the store, or have a new state
    uint64_t let_go = 0;      ///< those that the source no longer holds
    uint64_t deleted = 0;     ///< those among them that no other source holds either
    /// An object that shows the file to be older than what the source had, if there is one.
    std::optional<ObjectId> later_in_store;
};

struct NewContent {
    const Dataset* objects = nullptr; ///< null for none
    Time time = 0;                    ///< dates the deletions, and the changes that have no time of their own
    bool is_history = false;
    bool may_go_back = false; ///< an earlier version may take the place of one that only this source holds
};

/// Makes a source hold exactly the objects of a file, in commits like those of diffs. Adding a source, refreshing it
/// and dropping it are all done this way. It writes to `transaction`, so that all of it happens or none.
ContentCounts replace_content(const Store& store, Transaction& transaction, const Source& source,
                              const NewContent& content);

} // namespace osmdex
