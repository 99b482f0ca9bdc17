#include "replication/diff.hpp"

#include "base/context.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "osm/block.hpp"

namespace osmdex {

void Diff::sort() {
    const auto by_version = [](const Object& a, const Object& b) {
        return std::tie(a.type, a.id, a.version) < std::tie(b.type, b.id, b.version);
    };
    if (!std::ranges::is_sorted(buffer.objects, by_version)) {
        std::ranges::stable_sort(buffer.objects, by_version);
    }
}

Diff Diff::read(const InputFile& input) {
    // A day of the planet has about four million changes, which take this much each on their way into the store.
    constexpr uint64_t bytes_per_change = 400;
    Diff diff;
    diff.name = input.name;
    auto& objects = diff.buffer.objects;
    naming_file(input.name, [&] {
        const auto reader = OsmReader::open(input);
        for (uint64_t bytes = 0; const auto piece = reader->next();) {
            throw_if_stopped();
            const size_t known = objects.size();
            piece(diff.buffer);
            for (const Object& object : diff.objects().subspan(known)) {
                bytes += bytes_per_change + object.payload_bytes();
            }
            if (bytes > memory_budget().largest_diff()) {
                fail<Refusal>("it needs over twice the --memory of {}; raise that, or use smaller diffs",
                              format_size(memory_budget().total));
            }
        }
        if (reader->header.content == FileHeader::Content::snapshot && !reader->header.may_be_changes) {
            fail("this is a data file, not a change file; give an extract to `osmdex update` in a run of its own");
        }
        diff.generator = reader->header.generator;
        // Coordinates on a parent say nothing of when or how its members changed.
        std::erase_if(objects, [](const Object& object) { return object.state == State::implied; });
        diff.sort();
        std::string digests;
        for (const Block& block : encode_blocks(objects)) {
            digests += sha256_hex(block.bytes);
        }
        diff.fingerprint = sha256_hex(digests).substr(0, 24);
    });
    for (const Object& object : objects) {
        diff.newest_edit = std::max<Time>(diff.newest_edit, object.timestamp);
    }
    return diff;
}

Diff Diff::read_loose(const InputFile& input, const Path& path) {
    Diff diff = read(input);
    const std::string name = path.filename();
    if (const Path beside = path.parent_path() / (name.substr(0, name.find('.')) + ".state.txt");
        is_regular_file(beside)) {
        diff.state = parse_state(read_text_file(beside));
        if (diff.state) {
            require_past_state(*diff.state, beside.string());
        }
    }
    // The store's time would follow such an edit for good, and prune all the history that lies behind it.
    if (is_in_future(diff.newest_edit)) {
        const Object& newest = *std::ranges::max_element(diff.objects(), {}, &Object::timestamp);
        fail<Refusal>("{}: {} is dated {}, which is in the future; correct the file, or this machine's clock",
                      diff.name, to_string(newest.object_id()), format_time(newest.timestamp));
    }
    return diff;
}

// No one can correct a feed's diff, so a refusal would stop the store for good. Its state file tells the time instead.
void Diff::assign_to_feed(int64_t sequence, const std::optional<FeedState>& own_state, const FeedState& newest) {
    const Time latest_possible = own_state.value_or(newest).time + seconds_per_day;
    const auto is_impossible = [&, future = now() + clock_tolerance](const Object& change) {
        return change.timestamp > std::min(latest_possible, future);
    };
    newest_edit = 0;
    for (const Object& change : objects()) {
        newest_edit = std::max<Time>(newest_edit, is_impossible(change) ? 0 : change.timestamp);
    }
    from_feed = true;
    state = own_state.value_or(FeedState{sequence, newest_edit});
    for (Object& change : buffer.objects) {
        if (is_impossible(change)) {
            if (redated++ == 0) {
                log::warning("{}: {} is dated {}, after the diff itself; such changes get the diff's time", name,
                             to_string(change.object_id()), format_time(change.timestamp));
            }
            change.timestamp = static_cast<uint32_t>(state->time);
        }
    }
}

} // namespace osmdex
