#include "replication/feed_place.hpp"

#include "base/log.hpp"

namespace osmdex {
namespace {

bool recorded_place_holds(Feed& feed, const FeedState& newest, const Source& source) {
    if (source.sequence == no_sequence) {
        return false;
    }
    const bool is_same_feed = source.feed_url == feed.name();
    if (source.sequence_time == 0) {
        return is_same_feed || source.feed_url.empty(); // there is nothing to compare
    }
    if (source.sequence > newest.sequence) {
        return is_same_feed && newest.time <= source.sequence_time; // it is only behind, as a cache may be
    }
    if (const auto same = source.sequence == newest.sequence ? newest : feed.state(source.sequence)) {
        return same->time == source.sequence_time;
    }
    // The feed may begin just after that place. In a mirror, the next state must then follow soon after in time, too.
    if (const auto next = source.sequence + 1 == newest.sequence ? newest : feed.state(source.sequence + 1)) {
        const Time step = next->time - source.sequence_time;
        return step > 0 && (is_same_feed || step <= 2 * seconds_per_day);
    }
    // Some feeds have no state file but the newest.
    return is_same_feed && newest.time >= source.sequence_time && !feed.state(newest.sequence);
}

FeedState place_by_time(Feed& feed, const FeedState& newest, const Source& source, const std::string& prefix) {
    const Time whole_until = source.whole_until();
    if (whole_until == 0) {
        fail<Refusal>("the file of {} has no timestamps, so its place in {} is unknown; give --after-sequence {}N",
                      source.name, feed.name(), prefix);
    }
    // The newest edit says only that the data is no older. Edits reach a feed late and out of order, so go further
    // back.
    const bool is_exact = source.sequence_time == whole_until || source.is_file_time_exact;
    const FeedState found = feed.last_before(whole_until - (is_exact ? 0 : 3 * seconds_per_hour), newest);
    if (found.time > whole_until) {
        fail<Refusal>("{} begins at {} (sequence {}), but the data of {} is from {}, so edits would be missed; give "
                      "`osmdex update` a newer extract or, if there were no edits, --after-sequence {}{}",
                      feed.name(), format_time(found.time), found.sequence, source.name, format_time(whole_until),
                      prefix, found.sequence - (found.sequence > 0 && feed.has_diff(found.sequence) ? 1 : 0));
    }
    if (newest.time < whole_until) {
        log::warning("{} ends at {}, before the data of {}; if it is not just behind, check --source", feed.name(),
                     format_time(newest.time), source.name);
    }
    log::info("{}: the data of {} continues after sequence {} of {}", source.name, format_time(whole_until),
              found.sequence, feed.name());
    return found;
}

} // namespace

FeedState find_place(Feed& feed, const FeedState& newest, const Source& source, const std::string& prefix) {
    if (recorded_place_holds(feed, newest, source)) {
        return {source.sequence, source.sequence_time};
    }
    if (source.feed_url == feed.name() && source.sequence != no_sequence) {
        log::warning("{} does not have sequence {} at the time that the store recorded, as if it was numbered anew",
                     feed.name(), source.sequence);
    }
    return place_by_time(feed, newest, source, prefix);
}

} // namespace osmdex
