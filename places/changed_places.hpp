#pragma once

#include "mapping/document.hpp"
#include "store/changes.hpp"

namespace osmdex {

/// Takes a document's id, and the document; that is empty if it is to be deleted.
using PlaceSink = std::function<void(std::string_view id, std::string_view document)>;

/// Gives `sink` the places, as of the span's end, that differ from what they were at its start. With `all_unsure`,
/// those are all that have differed at any of its commits. `affected` is what `affected_by` returns for the same
/// arguments.
void encode_changed_places(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure,
                           std::span<const ObjectId> affected, const Selection& selection, const PlaceSink& sink);

} // namespace osmdex
