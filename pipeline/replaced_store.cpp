#include "pipeline/replaced_store.hpp"

#include "base/log.hpp"
#include "changesets/outputs.hpp"

namespace osmdex {
namespace {

Extent extent_of(const Region& region) {
    Extent extent;
    for (const Box& box : region.boxes()) {
        extent.add(box.min, box.max);
    }
    return extent;
}

} // namespace

ReplacedStore::ReplacedStore(Path store_folder) : folder(std::move(store_folder)) {
    const Store store(folder, Access::read);
    const Snapshot snapshot(store);
    state = snapshot.state();
    extent = Extent::read(snapshot);
    documents = read_document_options(snapshot);
    region = read_region(snapshot);
    retention = read_retention(snapshot);
    index = IndexBinding::read(snapshot);
    outputs = unfinished_work(snapshot);
}

void ReplacedStore::require_published(const std::vector<std::string>& dropped_outputs) const {
    for (const auto& [name, work] : outputs) {
        if (!work.empty() && !std::ranges::contains(dropped_outputs, name)) {
            fail("the output {0} of the store in {1} {2}, and a new store could not publish that; run `osmdex update` "
                 "with --{0} until it is done, or give it up with --drop-output {0}",
                 name, folder.string(), work);
        }
    }
}

void ReplacedStore::refuse_much_smaller(const StoreState& fresh) const {
    constexpr uint64_t largest_sample = 1000;
    const bool keeps_all = state.keep_history == StoreState::none;
    const auto size_of = [&](const StoreState& of) {
        const auto& counts = keeps_all ? of.versions : of.objects;
        return counts[0] + counts[1] + counts[2];
    };
    if (size_of(state) > largest_sample && 2 * size_of(fresh) < size_of(state)) {
        fail("the new store has {} {}, under half of the {} that the one in {} has; add --force if that is meant",
             size_of(fresh), keeps_all ? "versions" : "objects", size_of(state), folder.string());
    }
}

void ReplacedStore::hand_over(Transaction& transaction, bool keeps_region) const {
    const Extent new_extent = Extent::read(transaction);
    if (keeps_region && region) {
        const Extent covered = extent_of(*region);
        if (covered.overlaps(extent) && !covered.overlaps(new_extent)) {
            fail("the store in {} remembers a --region that the new data does not reach into, so its updates would be "
                 "left out; give a new --region, or --region none",
                 folder.string());
        }
        write_region(transaction, region);
    }
    StoreState fresh = StoreState::read(transaction);
    const std::vector<std::string> named_feeds = fresh.sources.feeds();
    for (Source& source : fresh.sources) {
        const Source* old = state.sources.find(source.name);
        if (state.sources.size() == 1 && fresh.sources.size() == 1) {
            old = extent.overlaps(new_extent) ? &state.sources.front() : nullptr;
        } else if (old != nullptr && !old->box.intersects(source.box)) {
            old = nullptr;
        }
        if (source.feed_url.empty() && old != nullptr && !old->feed_url.empty()) {
            source.feed_url = old->feed_url;
            source.is_feed_confirmed = old->is_feed_confirmed;
            source.forget_place();
        }
    }
    fresh.write(transaction);
    for (const std::string& feed : state.sources.feeds()) {
        if (fresh.sources.following(feed).empty()) {
            log::warning("the store no longer follows {}, the feed of {}, as {}; `osmdex update --source` names a feed",
                         feed, state.sources.names_of(state.sources.following(feed)),
                         named_feeds.empty() ? "no new file takes its place"
                                             : fmt::format("the new data names {}", fmt::join(named_feeds, ", ")));
        }
    }
    for (const Source& old : state.sources) {
        if (state.sources.size() > 1 && fresh.sources.find(old.name) == nullptr) {
            log::warning("the store no longer has the source {}", old.name);
        }
    }
    for (const auto& [name, work] : outputs) {
        write_cursor(transaction, name, fresh.commit);
        if (fresh.data_time > state.data_time) {
            log::warning("the output {} goes on from {}; it never saw the changesets since {}, which the new file "
                         "holds only as their result",
                         name, format_time(fresh.data_time), format_time(state.data_time));
        }
    }
}

} // namespace osmdex
