#include "replication/apply.hpp"

#include "base/log.hpp"
#include "replication/edit_survey.hpp"
#include "replication/editor_changes.hpp"
#include "replication/holders.hpp"
#include "replication/region_filter.hpp"

namespace osmdex {
namespace {

/// For a change that has the stored version's number, or none: whether it would alter the object.
bool alters_object(const Object& change, const Object& last, const Diff& diff) {
    if (change.version == 0 || diff.from_editor) {
        return !has_same_content(change, last); // its number says nothing of its content
    }
    // Geofabrik's delete repeats the number, and a later diff may bring that version back. But if it was an editor that
    // deleted the version here, the feed's copy of it is older than that deletion.
    const bool was_deleted_locally = is_local_edit(last) && change.timestamp != 0 && change.visible();
    return change.state != last.state && !was_deleted_locally;
}

/// For the same kind of change: whether its file shows that it came before the stored version. A feed's diffs come in
/// order, but a loose file may be an old one.
bool is_older_than(const Object& last, const Object& change, const Diff& diff) {
    if (diff.from_feed) {
        return false;
    }
    if (diff.state) {
        return diff.state->time < last.time;
    }
    // The change's own timestamp is that of the version it repeats. Only a later edit in the same file dates it.
    const bool is_dated = change.version != 0 && diff.newest_edit > change.timestamp;
    return is_dated && diff.newest_edit < last.time;
}

/// How a change stands to what the store has of its object.
enum class Novelty {
    known,       ///< the store has this state or a later one, so the change is dropped
    first,       ///< the store has no version of the object
    new_version, ///< it has a higher number
    same_number, ///< it is a new state, but without a number of its own
    comeback,    ///< it has a lower number, and brings back what another source's feed has deleted
};

/// A change with a lower number than the stored version is mostly an old one. But each source's feed is at a time of
/// its own, and it alone says whether that source has the object.
Novelty novelty_of_lower_number(const Object& change, const Object& last, const Diff& diff, bool has_several_sources) {
    if (!diff.state || change.visible() == last.visible()) {
        return Novelty::known;
    }
    if (change.visible()) {
        return has_several_sources && !is_deletion_in_osm(last) ? Novelty::comeback : Novelty::known;
    }
    // Say a file of noon has version 2, and the day's diff compares two midnights. If the object is gone by the second
    // midnight, the diff deletes version 1, as it never saw version 2.
    const bool is_later = change.changeset == 0 && diff.state->time > last.time && !is_local_edit(last);
    const auto later_change = std::ranges::upper_bound(diff.objects(), change.object_id(), {}, &Object::object_id)[-1];
    return (has_several_sources || is_later) && !later_change.visible() ? Novelty::same_number : Novelty::known;
}

Novelty novelty_of(const Object& change, Versions stored, const Diff& diff, bool has_several_sources) {
    if (stored.empty() || stored.back().state == State::implied) {
        return Novelty::first;
    }
    const Object& last = stored.back();
    if (change.version > last.version) {
        return Novelty::new_version;
    }
    if (change.version != 0 && change.version < last.version) {
        return novelty_of_lower_number(change, last, diff, has_several_sources);
    }
    if (!diff.state && rewrites_a_version(change, stored)) {
        return Novelty::same_number; // someone has edited the file by hand, and left the number as it was
    }
    const bool is_news = alters_object(change, last, diff) && !is_older_than(last, change, diff);
    return is_news ? Novelty::same_number : Novelty::known;
}

/// A deletion may come with the content that it deleted.
Object without_deleted_content(Object change) {
    if (!change.visible()) {
        change.location = {};
        change.tags = {};
        change.nodes = {};
        change.members = {};
    }
    return change;
}

/// What to store for a change; nothing if it is known. `diff_time` dates a change that brings no time of its own.
std::optional<Object> next_version(const Object& change, const Diff& diff, Time diff_time, StoreEditor& store) {
    const Versions stored = store.versions(change.object_id());
    Object version = without_deleted_content(change);
    version.is_modified = false;
    const Novelty novelty = novelty_of(version, stored, diff, store.state.lists_holdings());
    if (novelty == Novelty::known) {
        return std::nullopt;
    }
    const bool has_own_time = version.timestamp != 0 && (novelty == Novelty::first || novelty == Novelty::new_version);
    version.time = has_own_time ? version.timestamp : static_cast<uint32_t>(diff_time);
    if (novelty == Novelty::same_number) {
        version.version = stored.back().version; // so that the feed's next version still wins
    }
    if (novelty != Novelty::first) {
        version.time = std::max(version.time, stored.back().time);
    }
    return version;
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
    const bool is_old = std::ranges::all_of(diff.sources, [&](uint32_t source) {
        const Time file_time = store.state.sources.numbered(source).file_time;
        return diff.state ? diff.state->time <= file_time : dated_by_edits && diff.newest_edit < file_time;
    });
    return is_old && std::ranges::none_of(diff.objects(), [&](const Object& change) {
               const Versions stored = store.versions(change.object_id());
               return !stored.empty() && change.version > stored.back().version;
           });
}

/// For a loose file: those in whose data its edits lie, or else all.
SourceNumbers sources_of_file(const Diff& diff, StoreEditor& store) {
    EditSurvey survey(store);
    if (store.state.sources.size() > 1 && !diff.from_editor) {
        survey.add(diff);
    }
    const auto verdict = survey.verdict();
    return verdict.sources.empty() || !verdict.rivals.empty() ? store.state.sources.numbers() : verdict.sources;
}

/// A source's feed that was only guessed is confirmed or refused by the first edits that tell.
void check_guessed_feed(const Diff& diff, bool has_region, StoreEditor& store) {
    for (const uint32_t number : diff.sources) {
        Source& source = store.state.sources.numbered(number);
        if (source.is_feed_confirmed) {
            continue;
        }
        EditSurvey survey(store);
        survey.add(diff);
        if (!has_region && survey.verdict().reaches_beyond) {
            fail<Refusal>("{0} fits no source: the edits of its diff {1} do not lie in {2}; give the right feed with "
                          "--source or, if this is the one, --source {2}={0}",
                          source.feed_url, diff.state->sequence, source.name);
        }
        source.is_feed_confirmed = survey.edits_in(number) > 0;
    }
}

} // namespace

ChangeCounts& ChangeCounts::operator+=(const ChangeCounts& other) {
    diffs += other.diffs;
    applied += other.applied;
    known += other.known;
    outside += other.outside;
    held += other.held;
    redated += other.redated;
    return *this;
}

ChangeCounts apply_diff(Diff diff, const ApplyOptions& options, StoreEditor& store) {
    ChangeCounts counts{.diffs = 1, .redated = diff.redated};
    diff.from_editor = is_from_editor(diff, store);
    if (diff.sources.empty()) {
        diff.sources = sources_of_file(diff, store);
    }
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
        refuse_planet(diff.name);
    }
    if (options.check) {
        options.check(diff);
    }
    store.prefetch(diff.objects());
    if (diff.from_feed) {
        check_guessed_feed(diff, options.region.has_value(), store);
    }
    const auto taken = options.region ? select_in_region(diff, *options.region, store) : std::set<ObjectId>{};

    StoreState& state = store.state;
    const Time own_time = diff.state ? diff.state->time : diff.newest_edit;
    Time diff_time = own_time;
    for (const uint32_t source : diff.sources) {
        diff_time = std::max(diff_time, state.sources.numbered(source).time);
    }
    bool repeats_a_version = false;
    for (const Object& change : diff.objects()) {
        if (options.region && !taken.contains(change.object_id())) {
            store.note_outside(change.changeset, diff_time);
            ++counts.outside;
        } else if (update_holders(change, diff, store) == Holders::keep_it) {
            ++counts.held;
        } else if (add_beneath_local_edit(change, store)) {
            ++counts.applied;
        } else if (const auto version = next_version(change, diff, diff_time, store)) {
            repeats_a_version |= version->time != version->timestamp;
            store.add(*version);
            ++counts.applied;
        } else {
            ++counts.known;
        }
    }
    state.data_time = std::max(state.data_time, diff_time);
    if (!diff.from_feed || repeats_a_version) {
        store.records["applied/" + diff.fingerprint] = diff_time;
    }
    for (const uint32_t number : diff.sources) {
        Source& source = state.sources.numbered(number);
        source.time = std::max(source.time, own_time);
        if (diff.from_feed) {
            source.sequence = diff.state->sequence;
            source.sequence_time = diff.state->time;
        }
    }
    store.close_commit(diff.from_feed ? diff.state->sequence : no_sequence, diff.sources);
    return counts;
}

} // namespace osmdex
