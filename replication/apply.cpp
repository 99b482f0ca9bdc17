#include "replication/apply.hpp"

#include "base/log.hpp"
#include "replication/editor_changes.hpp"
#include "replication/region_filter.hpp"

namespace osmdex {
namespace {

/// Whether a change that repeats the stored version's number, or has none, is news all the same. Geofabrik's delete
/// repeats the number, and a later diff may bring that version back.
bool is_news_without_new_version(const Object& change, Versions stored, const Diff& diff) {
    const Object& last = stored.back();
    if (!diff.state && rewrites_a_version(change, stored)) {
        return true;
    }
    if (change.version == 0 || diff.from_editor) {
        if (has_same_content(change, last)) {
            return false;
        }
    } else if (change.state == last.state) {
        return false;
    } else if (is_local_edit(last) && change.timestamp != 0 && change.visible()) {
        return false; // it is the very version that was deleted in an editor
    }
    if (diff.state) {
        return diff.from_feed || diff.state->time >= last.time;
    }
    // The change's own timestamp is that of the version it repeats. Only a later edit in the same file dates it.
    const bool is_dated = change.version != 0 && diff.newest_edit > change.timestamp;
    return !is_dated || diff.newest_edit >= last.time;
}

/// What to store for `change`, if it is news. `diff_time` dates a change that brings no time of its own.
std::optional<Object> next_version(Object change, Versions stored, const Diff& diff, Time diff_time) {
    change.time = change.timestamp != 0 ? change.timestamp : static_cast<uint32_t>(diff_time);
    change.is_modified = false;
    if (!change.visible()) {
        change.location = {};
        change.tags = {};
        change.nodes = {};
        change.members = {};
    }
    if (stored.empty() || stored.back().state == State::implied) {
        return change;
    }
    const Object& last = stored.back();
    if (change.version != 0 && change.version < last.version) {
        return std::nullopt;
    }
    if (change.version <= last.version) {
        if (!is_news_without_new_version(change, stored, diff)) {
            return std::nullopt;
        }
        change.version = last.version; // so that the feed's next version still wins
        change.time = static_cast<uint32_t>(diff_time);
    }
    change.time = std::max(change.time, last.time);
    return change;
}

/// An editor loads live data, so it may have edited a version that the feed brings only later. That version then goes
/// into the history, and the local edit on top of it again. Returns whether this was such a version.
bool add_beneath_local_edit(Object change, StoreEditor& store) {
    const Versions stored = store.versions(change.object_id());
    const auto has_it_already = [&](const Object& version) {
        return version.version >= change.version && !is_local_edit(version);
    };
    if (stored.empty() || !is_local_edit(stored.back()) || change.timestamp == 0 || !change.visible() ||
        change.version > stored.back().version || std::ranges::any_of(stored, has_it_already)) {
        return false;
    }
    ObjectBuffer held;
    Object& local = held.add(stored.back());
    change.time = local.time = std::max(change.timestamp, local.time);
    store.add(change);
    store.add(local);
    return true;
}

/// A feed's order is known, but a loose file may be an old one. Versions alone cannot always tell: an extract
/// has no trace of what was deleted before it, and Geofabrik's deletes and returns carry no new version.
bool is_stale(const Diff& diff, StoreEditor& store) {
    const Json applied = store.record("applied/" + diff.fingerprint);
    if (applied.is_number() && (!diff.state || diff.state->time <= applied.get<Time>())) {
        return true;
    }
    if (diff.from_editor) {
        return false; // its timestamps are those of the versions that were edited
    }
    const bool dated_by_edits = diff.newest_edit != 0 && std::ranges::any_of(diff.objects(), &Object::visible);
    const bool is_old = diff.state ? diff.state->time <= store.state.base_time
                                   : dated_by_edits && diff.newest_edit < store.state.base_time;
    return is_old && std::ranges::none_of(diff.objects(), [&](const Object& change) {
               const Versions stored = store.versions(change.object_id());
               return !stored.empty() && change.version > stored.back().version;
           });
}

} // namespace

ChangeCounts& ChangeCounts::operator+=(const ChangeCounts& other) {
    diffs += other.diffs;
    applied += other.applied;
    known += other.known;
    outside += other.outside;
    redated += other.redated;
    return *this;
}

ChangeCounts apply_diff(Diff diff, const ApplyOptions& options, StoreEditor& store) {
    ChangeCounts counts{.diffs = 1, .redated = diff.redated};
    diff.from_editor = is_from_editor(diff, store);
    if (!diff.from_feed && is_stale(diff, store)) {
        log::info("{} was applied before, or is older than the imported data; it changes nothing", diff.name);
        counts.known = diff.objects().size();
        return counts;
    }
    if (diff.from_editor) {
        prepare_editor_changes(diff, store);
    }
    if (!diff.from_feed) {
        renumber_new_objects(diff, store);
    }
    if (!options.region && covers_far_more(diff, store.extent)) {
        fail<Refusal>("{} has changes all over the planet, but the store holds an extract; add --region W,S,E,N or "
                      "--region FILE.geojson to take only your area, or follow the extract's own feed",
                      diff.name);
    }
    if (options.check) {
        options.check(diff);
    }
    store.prefetch(diff.objects());
    const auto taken = options.region ? select_in_region(diff, *options.region, store) : std::set<ObjectId>{};

    StoreState& state = store.state;
    const Time diff_time = std::max(diff.state ? diff.state->time : diff.newest_edit, state.data_time);
    bool repeats_a_version = false;
    for (const Object& change : diff.objects()) {
        if (options.region && !taken.contains(change.object_id())) {
            store.note_outside(change.changeset);
            ++counts.outside;
        } else if (add_beneath_local_edit(change, store)) {
            ++counts.applied;
        } else if (const auto version = next_version(change, store.versions(change.object_id()), diff, diff_time)) {
            repeats_a_version |= version->time != version->timestamp;
            store.add(*version);
            ++counts.applied;
        } else {
            ++counts.known;
        }
    }
    state.data_time = diff_time;
    if (!diff.from_feed || repeats_a_version) {
        store.records["applied/" + diff.fingerprint] = diff_time;
    }
    if (diff.from_feed) {
        state.sequence = diff.state->sequence;
        state.sequence_time = diff.state->time;
    }
    store.close_commit(diff.from_feed ? diff.state->sequence : StoreState::none);
    return counts;
}

} // namespace osmdex
