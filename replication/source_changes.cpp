#include "replication/source_changes.hpp"

#include "base/error.hpp"
#include "osm/object_reader.hpp"
#include "replication/source_content.hpp"
#include "store/builder.hpp"
#include "store/holdings.hpp"
#include "store/settings.hpp"

namespace osmdex {
namespace {

/// Shows `visit` some thousands of the file's objects of one type, from all over its ids.
void for_each_in_sample(const Dataset& file, Type type, const std::function<void(const Object&)>& visit) {
    constexpr uint64_t blocks_wanted = 50;
    constexpr uint64_t versions_per_block = BlockSize().versions;
    const uint64_t step = file.version_count(type) / versions_per_block / blocks_wanted + 1;
    ObjectBuffer buffer;
    uint64_t count = 0;
    for (auto block = file.find_block(type, lowest_id); block; block = file.find_block(type, *block + 1)) {
        if (count++ % step == 0) {
            buffer.clear();
            file.read_block(type, *block, buffer);
            for_each_object(buffer.objects, [&](Versions versions) {
                if (versions.back().visible()) {
                    visit(versions.back());
                }
            });
        }
    }
}

/// For each source by its number, the share of the file's objects that it holds.
std::map<uint32_t, double> shares_held(const Snapshot& snapshot, const Dataset& file) {
    Holdings holdings(snapshot);
    ObjectReader reader(snapshot);
    std::map<uint32_t, double> shares;
    double sampled = 0;
    for (const Type type : all_types) {
        for_each_in_sample(file, type, [&](const Object& object) {
            ++sampled;
            reader.trim();
            if (reader.find(object.object_id(), {}) != nullptr) {
                std::ranges::for_each(holdings.holders_of(object.object_id()),
                                      [&](uint32_t source) { ++shares[source]; });
            }
        });
    }
    for (auto& [source, share] : shares) {
        share /= sampled;
    }
    return shares;
}

/// The source that has nearly the same objects as the file, if any. For a few objects, that takes the same name too.
const Source* source_of_same_region(const Snapshot& snapshot, const Dataset& file, const Source* namesake) {
    constexpr double nearly_all = 0.9;
    constexpr uint64_t largest_sample = 1000;
    for (const auto& [number, share] : shares_held(snapshot, file)) {
        const Source& source = snapshot.state().sources.numbered(number);
        if (share > nearly_all && &source == namesake) {
            return &source;
        }
        if (share > nearly_all && file.version_count(Type::node) > largest_sample) {
            double held = 0;
            for_each_holding(snapshot, number, Type::node, [&](Id) { ++held; });
            if (static_cast<double>(file.version_count(Type::node)) > nearly_all * held) {
                return &source;
            }
        }
    }
    return nullptr;
}

NewContent content_of(const SortedInput& file, const Source& fresh) {
    return {.objects = &file, .time = fresh.file_time, .is_history = file.has_history()};
}

/// What a source is after a refresh: as its new file says, but for its name, its history and a feed that the user
/// chose.
Source refreshed(const Source& old, Source fresh, bool is_older) {
    if (!is_older && !fresh.is_file_time_exact && fresh.file_time <= old.time) {
        // The file tells only its newest edit, and is no older than the source, so the source's own times say more.
        Source same_time = old;
        same_time.box = fresh.box;
        same_time.checksum = fresh.checksum;
        same_time.highest_ids = fresh.highest_ids;
        return same_time;
    }
    fresh.number = old.number;
    fresh.name = old.name;
    fresh.history_from = old.history_from;
    const bool follows_own_feed = old.feed_url.empty() || old.feed_url == old.header_url;
    if (fresh.header_url != old.feed_url && (fresh.header_url.empty() || !follows_own_feed)) {
        fresh.feed_url = old.feed_url;
        fresh.is_feed_confirmed = old.is_feed_confirmed;
        fresh.forget_place();
    }
    return fresh;
}

std::string dropped_record(const std::string& name) {
    return "dropped/" + name;
}

} // namespace

void SourceChanges::change_state(const std::function<void(StoreState&)>& change) const {
    StoreState state = StoreState::read(m_transaction);
    change(state);
    state.write(m_transaction);
}

bool SourceChanges::require_history(const SortedInput& file, const Source& fresh) const {
    const bool ends_history = StoreState::read(m_transaction).whole_from() == 0 && fresh.history_from > 0;
    if (ends_history && !m_force) {
        fail<Refusal>(
            "the store holds a history, but {} has none before {}, so `osmdex stats` could no longer look back; "
            "give a history file, or add --force",
            file.files()[0].name, format_time(fresh.history_from));
    }
    return ends_history;
}

void SourceChanges::require_room_in_region(const SortedInput& file) const {
    const std::optional<Region> region = read_region(m_transaction);
    if (!region) {
        return;
    }
    int64_t inside_less_outside = 0;
    for_each_in_sample(file, Type::node, [&](const Object& node) {
        inside_less_outside += node.location.known() && region->contains(node.location) ? 1 : -1;
    });
    if (inside_less_outside < 0 && !m_force) {
        fail<Refusal>("most of {} lies outside the store's --region, so its new objects would be left out of updates; "
                      "give a --region that covers it too, or --region none",
                      file.files()[0].name);
    }
}

void SourceChanges::add(const SortedInput& file, const std::string& name) {
    file.require_past_edits();
    const std::string& file_name = file.files()[0].name;
    Source source = source_of_file(file.files()[0]);
    source.name = name.empty() ? source.name : name;
    source.history_from = std::max(source.history_from, file.whole_from());
    const Snapshot before(m_store, m_transaction);
    const Sources& sources = before.state().sources;
    // A run that was cut off may have stored the file, and not yet sent it to the index.
    if (const auto same = std::ranges::find(sources, source.checksum, &Source::checksum);
        same != sources.end() && (name.empty() || name == same->name)) {
        return m_report.push_back(fmt::format("the store has {} already, as {}", file_name, same->name));
    }
    if (file.total_versions() == 0) {
        fail<Refusal>("{} has no objects", file_name);
    }
    const Source* namesake = sources.find(source.name);
    const Source* twin = m_force ? nullptr : source_of_same_region(before, file, namesake);
    if (const Source* taken = namesake != nullptr && !name.empty() ? namesake : twin) {
        fail<Refusal>("the store has the source {0} already; refresh it with `osmdex update {0}={1}` or, if this is "
                      "another region, "
                      "add it as OTHER-NAME={1} with --force",
                      taken->name, file_name);
    }
    source.name = sources.free_name(source.name);
    require_history(file, source);
    require_room_in_region(file);

    if (!before.state().lists_holdings()) {
        append_holdings(sources[0].number, before, std::bind_front(&Transaction::put, &m_transaction));
    }
    const NewContent content = content_of(file, source);
    change_state([&](StoreState& state) {
        source.number = state.next_source_number++;
        state.sources.push_back(source);
    });
    write_record(m_transaction, dropped_record(source.name), nullptr);
    const ContentCounts counts = replace_content(m_store, m_transaction, source, content);
    m_report.push_back(fmt::format("added the source {}, with {} new or changed objects{}", source.name, counts.changed,
                                   source.time > 0 ? ", as of " + format_time(source.time) : ""));
}

Source SourceChanges::source_of(const SortedInput& file) const {
    const Snapshot snapshot(m_store, m_transaction);
    const Sources& sources = snapshot.state().sources;
    if (sources.size() == 1) {
        return sources[0];
    }
    auto shares = shares_held(snapshot, file);
    Sources ranked = sources;
    std::ranges::sort(ranked, std::greater(), [&](const Source& source) { return shares[source.number]; });
    const auto share_lacking = [&](size_t rank) { return 1 - shares[ranked[rank].number]; };
    if (share_lacking(0) < 0.5 && 2 * share_lacking(0) < share_lacking(1)) {
        return ranked[0];
    }
    const Source fresh = source_of_file(file.files()[0]);
    if (const Source* namesake = sources.find(fresh.name);
        namesake != nullptr && sources.find(fresh.name + "-2") == nullptr) {
        return *namesake;
    }
    fail<Refusal>(
        "it is not clear which source {0} is a newer extract of; give NAME={0} with one of {1} or, for another "
        "region, use `osmdex import --add`",
        file.files()[0].name, sources.names_of(sources.numbers()));
}

void SourceChanges::refresh(const SortedInput& file, const std::string& name) {
    file.require_past_edits();
    const std::string& file_name = file.files()[0].name;
    const Source old = name.empty() ? source_of(file) : StoreState::read(m_transaction).sources.named(name);
    const Source fresh = source_of_file(file.files()[0]);
    bool is_older = fresh.is_file_time_exact && fresh.file_time < old.time;
    if (is_older && !m_force) {
        fail<Refusal>("{} is from {}, older than the source {}, which is at {}; add --force to go back to it",
                      file_name, format_time(fresh.file_time), old.name, format_time(old.time));
    }
    const bool ends_history = require_history(file, fresh);
    NewContent content = content_of(file, fresh);
    content.may_go_back = m_force;
    const ContentCounts counts = replace_content(m_store, m_transaction, old, content);
    if (2 * counts.let_go > counts.held_before && !m_force) {
        fail<Refusal>(
            "{} would delete {} of the {} objects of the source {}, over half; add --force if that is meant or, "
            "for another region, use `osmdex import --add`",
            file_name, counts.let_go, counts.held_before, old.name);
    }
    if (counts.later_in_store && !fresh.is_file_time_exact) {
        is_older = true;
        if (!m_force) {
            fail<Refusal>(
                "{} seems older than the source {}, which has a later edit of {}; add --force to go back to it",
                file_name, old.name, to_string(*counts.later_in_store));
        }
    }
    change_state([&](StoreState& state) {
        Source& source = state.sources.numbered(old.number);
        source = refreshed(old, fresh, is_older);
        source.history_from = ends_history ? fresh.history_from : source.history_from;
    });
    m_report.push_back(fmt::format("refreshed the source {} from {}: {} objects are new or changed, and {} deleted",
                                   old.name, file_name, counts.changed, counts.deleted));
}

void SourceChanges::drop(const std::string& name) {
    const StoreState before = StoreState::read(m_transaction);
    // As with `add`, the same command again must be able to finish the index.
    if (!read_record(m_transaction, dropped_record(name)).is_null()) {
        return m_report.push_back(fmt::format("the source {} was dropped already", name));
    }
    const Source& source = before.sources.named(name);
    if (before.sources.size() == 1) {
        fail<Refusal>("{} is the store's only source; to be rid of it, delete the store's folder and its index", name);
    }
    const ContentCounts counts = replace_content(m_store, m_transaction, source, {.time = before.data_time});
    change_state(
        [&](StoreState& state) { std::erase_if(state.sources, [&](const Source& one) { return one.name == name; }); });
    write_record(m_transaction, dropped_record(name), true);
    m_report.push_back(
        fmt::format("dropped the source {}: {} objects are deleted, and {} stay, as other sources hold them", name,
                    counts.deleted, counts.let_go - counts.deleted));
}

} // namespace osmdex
