#include "replication/holders.hpp"

#include "base/algorithms.hpp"
#include "replication/edit_survey.hpp"

namespace osmdex {
namespace {

/// Where an object belongs, judged by its place or else by who holds its members.
SourceNumbers likely_holders(const Object& change, StoreEditor& store) {
    SourceNumbers found = sources_at(change.location, store.state.sources, store.extent);
    if (!change.nodes.empty()) {
        found.append_range(store.holdings.holders_of({Type::node, change.nodes.front()}));
        found.append_range(store.holdings.holders_of({Type::node, change.nodes.back()}));
    }
    for (const Member& member : change.members) {
        found.append_range(store.holdings.holders_of({member.type, member.id}));
    }
    sort_unique(found);
    return found;
}

void take_hold(const Object& change, const Diff& diff, StoreEditor& store) {
    const ObjectId object = change.object_id();
    if (std::ranges::any_of(diff.sources, [&](uint32_t source) { return store.holdings.holds(source, object); })) {
        return;
    }
    SourceNumbers takers;
    if (diff.sources.size() > 1) {
        std::ranges::set_intersection(diff.sources, likely_holders(change, store), std::back_inserter(takers));
    }
    for (const uint32_t source : takers.empty() ? diff.sources : takers) {
        store.holdings.take_hold(source, object);
    }
}

/// Whether a deletion is the user's own word, and so holds for every source.
bool is_deleted_by_user(const Object& change, const Diff& diff, StoreEditor& store) {
    if (diff.state || diff.from_editor) {
        return diff.from_editor;
    }
    const Versions stored = store.versions(change.object_id());
    return !stored.empty() && (change.version == 0 || change.version > stored.back().version);
}

} // namespace

Holders update_holders(const Object& change, const Diff& diff, StoreEditor& store) {
    if (!store.state.lists_holdings()) {
        return Holders::agree;
    }
    const ObjectId object = change.object_id();
    if (change.visible()) {
        take_hold(change, diff, store);
        return Holders::agree;
    }
    if (const Versions stored = store.versions(object);
        !diff.state && !stored.empty() && change.version != 0 && change.version < stored.back().version) {
        return Holders::agree; // it is from an old file, and will be passed over
    }
    for (const uint32_t source :
         is_deleted_by_user(change, diff, store) ? store.state.sources.numbers() : diff.sources) {
        store.holdings.let_go(source, object);
    }
    return store.holdings.holders_of(object).empty() ? Holders::agree : Holders::keep_it;
}

} // namespace osmdex
