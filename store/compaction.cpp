#include "store/compaction.hpp"

#include "base/algorithms.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "store/filler.hpp"
#include "store/links.hpp"

#include <atomic>

namespace osmdex {
namespace {

/// Rewrites the tables of one snapshot.
class Compactor {
public:
    explicit Compactor(const Snapshot& old) : m_old(old), m_state(old.state()), m_horizon(find_horizon(old, m_state)) {
        m_state.covered_from = std::max(m_state.covered_from, m_horizon.time);
        auto commit = Commit::read_from(old, 0);
        while (commit && m_horizon.has_passed(*commit)) {
            commit = Commit::read_from(old, commit->number + 1);
        }
        m_first_commit = commit ? commit->number : m_state.commit + 1;
    }

    /// Returns the new state.
    StoreState write(const AppendEntry& append) {
        const auto also = [&](std::span<const Object> versions) { note_changesets(versions); };
        m_state.versions = fill_tables(m_old, {.horizon = m_horizon, .also = also}, append).versions;
        copy_changesets(append);
        copy_outside_changesets(append);
        m_old.copy_tables(Table::holdings, [&](Table table, std::string_view key, std::string_view value) {
            if (table != Table::commits || key_number(key) >= m_first_commit) {
                append(table, key, value);
            }
        });
        return m_state;
    }

private:
    /// Lowers `m_first_changeset` to any changeset that may still be asked for.
    void note_changesets(std::span<const Object> versions) {
        for (const Object& version : versions) {
            const bool is_recent =
                version.time >= m_state.covered_from - longest_changeset || version.commit >= m_first_commit;
            int64_t first = m_first_changeset;
            while (is_recent && version.changeset != 0 && version.changeset < first &&
                   !m_first_changeset.compare_exchange_weak(first, version.changeset)) {
            }
        }
    }

    // These are copied and not made anew, as a link to a pruned version shows that a changeset is no longer whole.
    void copy_changesets(const AppendEntry& append) const {
        LinkPacker packer(Table::changesets, append);
        for_each_link_block(m_old, Table::changesets, {m_first_changeset, INT64_MAX}, [&](std::span<const Link> links) {
            std::ranges::for_each(links, [&](Link link) { packer.add(link); });
        });
        packer.finish();
    }

    // That a changeset reaches outside matters only if the store has edits of it, or may yet get some.
    void copy_outside_changesets(const AppendEntry& append) const {
        const Time first_open_day = (m_state.data_time - longest_changeset) / seconds_per_day;
        LinkPacker packer(Table::outside_changesets, append);
        for_each_link_block(m_old, Table::outside_changesets, {0, INT64_MAX}, [&](std::span<const Link> links) {
            std::vector<KeyRange> changesets;
            for (const Link link : links) {
                changesets.emplace_back(link.from, link.from);
            }
            sort_unique(changesets);
            const std::vector<Link> inside = find_links(m_old, Table::changesets, changesets);
            for (const Link link : links) {
                const bool has_edits =
                    link.from >= m_first_changeset && std::ranges::binary_search(inside, link.from, {}, &Link::from);
                if (has_edits || link.to >= first_open_day) {
                    packer.add(link);
                }
            }
        });
        packer.finish();
    }

    const Snapshot& m_old;
    StoreState m_state;
    Horizon m_horizon;
    uint32_t m_first_commit = 0;
    /// Changesets are numbered in the order in which they were opened, so all below this one can go.
    std::atomic<int64_t> m_first_changeset = int64_t{UINT32_MAX} + 1;
};

bool is_due(const Snapshot& snapshot) {
    constexpr uint64_t least_worth_the_work = 10'000;
    return read_stale_links(snapshot) > std::max(least_worth_the_work, snapshot.total_versions() / 4);
}

} // namespace

void compact(const Store& store) {
    store.write([&](Transaction& transaction) {
        const Snapshot old(store);
        store.folder().require_room(old.size_on_disk(), "compacting");
        StoreState state;
        transaction.replace_all([&](const AppendEntry& append) { state = Compactor(old).write(append); });
        state.write(transaction);
        write_stale_links(transaction, 0);
    });
    progress().begin("");
}

void compact_if_due(const Store& store) {
    if (!is_due(Snapshot(store))) {
        return;
    }
    log::info("compacting the store, to drop what it no longer needs");
    try {
        compact(store);
    } catch (const Interrupted&) {
        throw;
    } catch (const Damage&) {
        throw;
    } catch (const Error& error) {
        // The store is right as it is, only larger, so the updates go on.
        log::warning("the store was not compacted: {}; when that is mended, run `osmdex store compact --store {}`",
                     error.what(), store.path().string());
        store.write([](Transaction& transaction) { write_stale_links(transaction, 0); });
    }
}

} // namespace osmdex
