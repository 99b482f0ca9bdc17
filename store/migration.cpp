#include "store/migration.hpp"

#include "base/log.hpp"
#include "store/filler.hpp"
#include "store/format_1.hpp"
#include "store/indexes.hpp"
#include "store/packing.hpp"

namespace osmdex {
namespace {

/// Format 1 marked a changeset that reaches outside the region by a link to this code, among those to its objects.
constexpr int64_t outside_mark = 3;

void for_each_changeset_link(const Format1Store& old, const std::function<void(Link)>& visit) {
    old.for_each("changesets",
                 [&](std::string_view, std::string_view block) { std::ranges::for_each(unpack_links(block), visit); });
}

/// Returns how many changesets reach outside.
uint64_t copy_changesets(const Format1Store& old, const AppendEntry& append) {
    LinkPacker inside(Table::changesets, append);
    for_each_changeset_link(old, [&](Link link) {
        if (link.to != outside_mark) {
            inside.add(link);
        }
    });
    inside.finish();

    uint64_t count = 0;
    LinkPacker outside(Table::outside_changesets, append);
    for_each_changeset_link(old, [&](Link link) {
        if (link.to == outside_mark) {
            outside.add({link.from, old.state().data_time / seconds_per_day});
            ++count;
        }
    });
    outside.finish();
    return count;
}

/// Commits and records are the same in both formats, but for the state and for how the extent is packed.
void copy_commits_and_records(const Format1Store& old, const AppendEntry& append) {
    old.for_each("commits", std::bind_front(append, Table::commits));
    old.for_each("records", [&](std::string_view name, std::string_view value) {
        append(Table::records, name, name == "extent" ? compress(old.unpack(value)) : std::string(value));
    });
}

} // namespace

bool migrate(const StoreFolder& folder) {
    const StoreFolder::Manifest manifest = folder.manifest();
    if (manifest.format == StoreFolder::current_format) {
        return false;
    }
    folder.remove_leftovers(); // of a migration that was killed, which would count against the room
    const Format1Store old(manifest.data);
    folder.require_room(old.bytes_in_use() * 5 / 4, "migrating");
    log::info("migrating the store in {} from format {} to {}", folder.path().string(), manifest.format,
              StoreFolder::current_format);

    const NewDatabase fresh(folder);
    fresh.write([&](Transaction& transaction) {
        uint64_t outside_changesets = 0;
        StoreState state = old.state();
        transaction.replace_all([&](const AppendEntry& append) {
            const Filled filled = fill_tables(old, {}, append);
            if (filled.objects != old.state().objects || filled.versions != old.state().versions) {
                fail_as_damaged(manifest.data, "does not hold as many objects as it has counted");
            }
            state.sources[0].box = filled.box;
            outside_changesets = copy_changesets(old, append);
            copy_commits_and_records(old, append);
        });
        state.write(transaction);
        write_stale_links(transaction, outside_changesets);
    });
    fresh.publish();
    progress().begin("");
    return true;
}

} // namespace osmdex
