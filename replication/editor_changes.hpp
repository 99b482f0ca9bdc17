#pragma once

#include "replication/diff.hpp"
#include "store/editor.hpp"

/// Change files that an editor such as JOSM or iD saved and did not upload. A changed object there keeps the number and
/// the metadata of the version that was edited, and each file numbers its new objects from -1.
namespace osmdex {

/// Whether the store knows the change's version number, but only with another content.
bool rewrites_a_version(const Object& change, Versions stored);

/// Whether an editor says that it wrote the file, or the file rewrites stored versions and brings no later ones.
bool is_from_editor(const Diff& diff, StoreEditor& store);

/// Drops the metadata, which is that of the versions before. Throws Refusal if the store has a later version of an
/// object than the one that was edited, as either of the two edits would be lost.
void prepare_editor_changes(Diff& diff, StoreEditor& store);

/// Gives a free id to each new object whose negative id stands for another object in the store.
void renumber_new_objects(Diff& diff, StoreEditor& store);

} // namespace osmdex
