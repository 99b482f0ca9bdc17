#include "osm/object_reader.hpp"

#include "base/context.hpp"

namespace osmdex {
namespace {

/// One id's share of a block's versions. `index` is the place of an id that is likely to be near, and becomes this
/// one's.
template <typename Version>
std::span<const Version> versions_in(const DecodedBlock& block, const std::vector<Version>& all, Id id, size_t& index) {
    const std::vector<Id>& ids = block.ids;
    if (ids.empty()) {
        return {};
    }
    // Ids mostly follow one another without a gap.
    size_t guess = index + (static_cast<size_t>(id) - static_cast<size_t>(ids[index]));
    if (guess >= ids.size() || ids[guess] != id) {
        guess = 0;
        for (size_t left = ids.size(); left > 1; left -= left / 2) { // without branches, which could not be predicted
            guess += ids[guess + left / 2] <= id ? left / 2 : 0;
        }
        if (ids[guess] != id) {
            return {};
        }
    }
    index = guess;
    if (all.size() == ids.size()) {
        return {&all[index], 1}; // the usual case, which spares a read from memory
    }
    return {all.data() + block.starts[index], all.data() + block.starts[index + 1]};
}

} // namespace

ObjectReader::ObjectReader(const Dataset& data, const LatestMembers* latest)
    : m_cache(&data.cache()), m_share(memory_budget().held_by_readers() / thread_count()), m_latest(latest),
      m_latest_workspace(latest != nullptr ? std::make_unique<LatestMembers::Workspace>() : nullptr) {}

ObjectReader::Hint* ObjectReader::hint_for(BlockForm form, Id id) {
    constexpr size_t slots_between_forms = 1031;
    const size_t slot = static_cast<size_t>(id >> 7) + slots_between_forms * static_cast<size_t>(form);
    Hint& hint = m_held->hints[slot % m_held->hints.size()];
    if (hint.held == nullptr || !hint.held->covers(form, id)) {
        hint = {held_block(form, id), 0};
    }
    return hint.held != nullptr ? &hint : nullptr;
}

const ObjectReader::HeldBlock* ObjectReader::held_block(BlockForm form, Id id) {
    const HeldBlock*& recent = m_held->most_recent.at(static_cast<size_t>(form));
    if (recent != nullptr && recent->covers(form, id)) {
        return recent;
    }
    const auto next = m_held->blocks.lower_bound({form, id});
    if (next != m_held->blocks.end() && next->second.covers(form, id)) {
        return recent = &next->second;
    }
    if (m_held->block_bytes >= m_share) {
        return nullptr;
    }
    return recent = &hold(from_cache(form, id));
}

const ObjectReader::HeldBlock& ObjectReader::hold(const HeldBlock& found) {
    const auto [entry, is_new] = m_held->blocks.try_emplace({found.block->form, found.block->last}, found);
    m_held->block_bytes += is_new ? found.block->bytes : 0;
    entry->second.first = std::min(entry->second.first, found.first);
    return entry->second;
}

ObjectReader::HeldBlock ObjectReader::from_cache(BlockForm form, Id id) const {
    auto block = m_cache->find(form, id);
    return {block->ids.empty() ? id : std::min(id, block->ids.front()), std::move(block)};
}

const DecodedBlock& ObjectReader::passing_block(BlockForm form, Id id) {
    if (!m_passing.covers(form, id)) {
        m_passing = from_cache(form, id);
    }
    return *m_passing.block;
}

Versions ObjectReader::versions(ObjectId object) {
    const BlockForm form = form_of(object.type);
    if (Hint* hint = hint_for(form, object.id)) {
        return versions_in(*hint->held->block, hint->held->block->buffer.objects, object.id, hint->index);
    }
    auto& copied = m_held->copied_objects[object.type];
    if (const auto known = copied.find(object.id); known != copied.end()) {
        return known->second;
    }
    const DecodedBlock& block = passing_block(form, object.id);
    size_t index = 0;
    const Versions found = versions_in(block, block.buffer.objects, object.id, index);
    size_t bytes = 0;
    for (const Object& version : found) {
        bytes += sizeof(Object) + version.payload_bytes();
    }
    if (2 * bytes > block.bytes) { // a copy would save little, as for a boundary with a thousand versions
        const DecodedBlock& held = *hold(m_passing).block;
        return versions_in(held, held.buffer.objects, object.id, index);
    }
    return copied[object.id] = m_held->copies.keep(found);
}

NodeTrack ObjectReader::track(Id node) {
    if (const TrackTable* table = m_cache->track_table()) {
        if (!m_table_hint) {
            m_table_hint = std::make_unique<TrackTable::Hint>();
        }
        return table->find(node, *m_table_hint);
    }
    if (Hint* hint = hint_for(BlockForm::tracks, node)) {
        return versions_in(*hint->held->block, hint->held->block->tracks, node, hint->index);
    }
    if (const auto known = m_held->copied_tracks.find(node); known != m_held->copied_tracks.end()) {
        return known->second;
    }
    const DecodedBlock& block = passing_block(BlockForm::tracks, node);
    size_t index = 0;
    const NodeTrack found = versions_in(block, block.tracks, node, index);
    const auto copy = m_held->copies.allocate<NodeVersion>(found.size());
    std::ranges::copy(found, copy.begin());
    return m_held->copied_tracks[node] = copy;
}

Location ObjectReader::location(Id node, Moment moment) {
    if (m_latest != nullptr && moment == Moment()) {
        return m_latest->location(node, *m_latest_workspace);
    }
    const NodeVersion* version = version_at(track(node), moment);
    return version != nullptr ? version->location : Location{};
}

const Object* ObjectReader::member_way(Id way, Moment moment) {
    if (m_latest != nullptr && moment == Moment()) {
        return m_latest->way(way, *m_latest_workspace);
    }
    return find({Type::way, way}, moment);
}

void ObjectReader::trim() {
    if (m_held->block_bytes >= m_share) {
        m_held = std::make_unique<Held>();
    }
}

} // namespace osmdex
