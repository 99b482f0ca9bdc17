#include "store/editor.hpp"

#include "base/algorithms.hpp"
#include "store/packing.hpp"
#include "store/retention.hpp"

#include <numeric>

namespace osmdex {
namespace {

using Edited = std::map<ObjectId, std::vector<Object>>;

/// One stored block, and what takes its place.
struct Rewrite {
    Type type = Type::node;
    std::optional<Id> stored;
    std::vector<const Edited::value_type*> edits;
    std::vector<Block> blocks;
    int64_t added_versions = 0;

    void encode(BlockCache& cache, const Horizon& horizon) {
        const auto old_block = stored ? cache.find(form_of(type), *stored) : nullptr;
        const auto old = stored ? std::span(old_block->buffer.objects) : std::span<const Object>();
        std::vector<Object> objects;
        objects.reserve(old.size() + 2 * edits.size());
        auto edit = edits.begin();
        const auto take_edits_to = [&](Id id) {
            for (; edit != edits.end() && (*edit)->first.id <= id; ++edit) {
                objects.append_range(horizon.kept((*edit)->second));
            }
        };
        for_each_object(old, [&](Versions versions) {
            take_edits_to(versions[0].id);
            if (objects.empty() || objects.back().id != versions[0].id) {
                objects.append_range(horizon.kept(versions));
            }
        });
        take_edits_to(std::numeric_limits<Id>::max());
        added_versions = std::ssize(objects) - std::ssize(old);
        if (edits.empty() && added_versions == 0) {
            stored.reset();
            return;
        }
        blocks = pack_blocks(objects);
    }
};

/// Sorts objects into the blocks that they belong to. Past the last block, that is the last block.
std::vector<Rewrite> plan_rewrites(const Snapshot& base, const Edited& edited, std::vector<ObjectId> objects) {
    for (const auto& [object, versions] : edited) {
        objects.push_back(object);
    }
    sort_unique(objects);
    std::vector<Rewrite> rewrites;
    ObjectId covered{Type::node, lowest_id};
    for (const ObjectId object : objects) {
        if (rewrites.empty() || covered < object) {
            std::optional<Id> block = base.find_block(object.type, object.id);
            covered = {object.type, block.value_or(std::numeric_limits<Id>::max())};
            if (const auto last = block ? std::nullopt : base.last_key(table_of(object.type))) {
                block = key_number(*last);
            }
            if (rewrites.empty() || rewrites.back().type != object.type || rewrites.back().stored != block) {
                rewrites.push_back({object.type, block, {}, {}, 0});
            }
        }
        if (const auto edit = edited.find(object); edit != edited.end()) {
            rewrites.back().edits.push_back(&*edit);
        }
    }
    return rewrites;
}

} // namespace

void StoreEditor::prefetch(std::span<const Object> objects) {
    constexpr size_t objects_per_job = 128;
    parallel_for((objects.size() + objects_per_job - 1) / objects_per_job, [&](size_t job) {
        std::shared_ptr<const DecodedBlock> block;
        for (size_t i = job * objects_per_job; i < std::min(objects.size(), (job + 1) * objects_per_job); ++i) {
            if (!block || block->form != form_of(objects[i].type) || objects[i].id > block->last) {
                block = m_base.cache().find(form_of(objects[i].type), objects[i].id);
            }
        }
    });
}

std::vector<ObjectId> StoreEditor::find_ways_of(std::span<const ObjectId> nodes) const {
    std::vector<ObjectId> ways = m_reader.parents(nodes, Type::way);
    for (auto edit = m_edited.lower_bound({Type::way, lowest_id});
         edit != m_edited.end() && edit->first.type == Type::way; ++edit) {
        ways.push_back(edit->first);
    }
    return ways;
}

Versions StoreEditor::versions(ObjectId object) {
    m_reader.trim();
    return held_versions(object);
}

Versions StoreEditor::held_versions(ObjectId object) {
    const auto edited = m_edited.find(object);
    return edited != m_edited.end() ? edited->second : m_reader.versions(object);
}

void StoreEditor::add(const Object& version, ChangesetUse use) {
    const ObjectId object = version.object_id();
    const auto [entry, is_first_edit] = m_edited.try_emplace(object);
    std::vector<Object>& versions = entry->second;
    if (is_first_edit) {
        for (const Object& earlier : m_reader.versions(object)) {
            versions.push_back(m_earlier.add(earlier));
        }
    }
    const auto node_box = [&] { return all_time_box(versions, [](ObjectId) { return CellBox{}; }); };
    const bool was_visible = !versions.empty() && versions.back().visible();
    const bool was_entity = is_entity(versions);
    const bool same_members = !versions.empty() && std::ranges::equal(versions.back().nodes, version.nodes) &&
                              std::ranges::equal(versions.back().members, version.members);
    const CellBox old_box = object.type == Type::node ? node_box() : CellBox{};

    Object& added = m_added.add(version);
    added.commit = state.commit + 1;
    versions.push_back(added);
    state.objects.at(static_cast<size_t>(object.type)) +=
        static_cast<int>(version.visible()) - static_cast<int>(was_visible);
    m_open.touched.push_back(object);
    if (version.changeset != 0 && use != ChangesetUse::forget) {
        link_changeset(version, m_links);
        if (use == ChangesetUse::publish) {
            m_open.changesets.push_back(version.changeset);
        } else if (use == ChangesetUse::keep_a_part) {
            link_changeset_outside(version.changeset, version.time, m_links);
        }
    }
    if (!same_members) {
        link_members(version, m_links);
    }
    if (version.location.known()) {
        extent.add(version.location);
    }
    if (!same_members || was_entity != is_entity(versions) || !PlaceSet::of(version).empty() ||
        (object.type == Type::node && node_box() != old_box)) {
        m_moved.push_back(object);
    }
}

void StoreEditor::note_outside(uint32_t changeset, Time seen) {
    if (m_outside.insert(changeset).second) {
        link_changeset_outside(changeset, seen, m_links);
        // What has been published of it must now be marked as incomplete.
        if (const auto known = m_reader.changeset(changeset); !known.reaches_outside && !known.candidates.empty()) {
            m_open.changesets.push_back(changeset);
        }
    }
}

void StoreEditor::close_commit(int64_t sequence, SourceNumbers sources) {
    m_open.number = ++state.commit;
    m_open.sequence = sequence;
    m_open.sources = std::move(sources);
    m_open.time = state.data_time;
    sort_unique(m_open.touched);
    sort_unique(m_open.changesets);
    m_commits.push_back(std::exchange(m_open, {}));
}

CellBox StoreEditor::box_before(ObjectId object) {
    if (object.type != Type::node) {
        return all_time_box(m_reader.versions(object), [&](ObjectId member) { return box_before(member); });
    }
    CellBox box;
    for (const NodeVersion& version : m_reader.track(object.id)) {
        box.extend(version.location);
    }
    return box;
}

CellBox StoreEditor::box_of(ObjectId object) {
    if (object.type == Type::node && !m_edited.contains(object)) {
        return box_before(object);
    }
    if (const auto known = m_way_boxes.find(object.id); object.type == Type::way && known != m_way_boxes.end()) {
        return known->second;
    }
    const CellBox box = all_time_box(held_versions(object), [&](ObjectId member) { return box_of(member); });
    if (object.type == Type::way) {
        m_way_boxes.emplace(object.id, box);
    }
    return box;
}

// Parents that took a member only in these edits are listed already, so the links from before them are enough.
void StoreEditor::link_moved_objects() {
    sort_unique(m_moved);
    m_moved.append_range(m_reader.parents(m_moved, Type::way));
    sort_unique(m_moved);
    // Most ways stay within their cells, which spares their relations a walk over every member.
    std::vector<ObjectId> grown;

    std::ranges::copy_if(m_moved, std::back_inserter(grown), [&](ObjectId object) {
        m_reader.trim();
        return object.type != Type::way || box_of(object) != box_before(object);
    });
    m_moved.append_range(m_reader.parents(grown, Type::relation));
    sort_unique(m_moved);
    for (const ObjectId object : m_moved) {
        m_reader.trim();
        const CellBox box = box_of(object);
        link_cells(held_versions(object), box, m_links);
    }
}

void StoreEditor::write(Transaction& transaction) {
    link_moved_objects();

    // From the state before these edits: a cursor only ever moves on, so this is on the safe side.
    const Horizon horizon = find_horizon(m_base, m_base.state());
    std::vector<ObjectId> superseded;
    std::vector<uint32_t> expired;
    for (auto commit = Commit::read_from(m_base, 0);
         commit && horizon.has_passed(*commit) && superseded.size() < 2 * size() + 100'000;
         commit = Commit::read_from(m_base, commit->number + 1)) {
        superseded.append_range(commit->touched);
        expired.push_back(commit->number);
    }
    std::vector<Rewrite> rewrites = plan_rewrites(m_base, m_edited, std::move(superseded));
    if (horizon.time >= 0) {
        state.covered_from = std::max(state.covered_from, horizon.time);
    }

    constexpr size_t rewrites_at_once = 2048;
    for (size_t next = 0; next < rewrites.size(); ++next) {
        if (next % rewrites_at_once == 0) {
            parallel_for(std::min(rewrites_at_once, rewrites.size() - next),
                         [&](size_t i) { rewrites[next + i].encode(m_base.cache(), horizon); });
        }
        const Rewrite rewrite = std::move(rewrites[next]);
        if (rewrite.stored) {
            transaction.erase(table_of(rewrite.type), number_key(*rewrite.stored));
        }
        for (const Block& block : rewrite.blocks) {
            transaction.put(table_of(rewrite.type), number_key(block.last), block.bytes);
        }
        state.versions.at(static_cast<size_t>(rewrite.type)) += rewrite.added_versions;
    }
    for (auto& [table, links] : m_links) {
        insert_links(transaction, table, std::move(links));
    }
    for (const uint32_t number : expired) {
        transaction.erase(Table::commits, number_key(number));
    }
    for (const Commit& commit : m_commits) {
        commit.write(transaction);
    }
    for (const auto& [name, value] : records) {
        write_record(transaction, name, value);
    }
    const uint64_t pruned =
        m_base.total_versions() + size() - std::reduce(state.versions.begin(), state.versions.end());
    write_stale_links(transaction, read_stale_links(m_base) + pruned + m_outside.size());
    holdings.write(transaction);
    extent.write(transaction);
    state.write(transaction);
}

} // namespace osmdex
