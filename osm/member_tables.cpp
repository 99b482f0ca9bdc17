#include "osm/member_tables.hpp"

#include "base/varint.hpp"
#include "osm/block.hpp"
#include "osm/dataset.hpp"
#include "osm/moment.hpp"

namespace osmdex {
namespace {

using Objects = std::span<const Object>;

template <typename Visit>
void for_each_present(Objects objects, Visit visit) {
    for_each_object(objects, [&](Versions versions) {
        if (const Object* latest = existing_at(versions, {})) {
            visit(*latest);
        }
    });
}

} // namespace

LatestMembers::LatestMembers(const Dataset& data, const std::function<void(Objects)>& also) {
    // One bit for each way that a relation may use. Ids that share a bit only cost some space.
    std::vector<bool> wanted(std::min(std::bit_ceil(16 * data.version_count(Type::way) + 1),
                                      std::bit_floor(8 * memory_budget().member_way_bits())));
    const auto bit_of = [&](Id way) { return wanted[static_cast<uint64_t>(way) & (wanted.size() - 1)]; };
    using Ids = std::vector<Id>;
    const auto find_member_ways = [&](Ids& ways, Objects relations) {
        for_each_present(relations, [&](const Object& relation) {
            for (const Member& member : relation.members) {
                if (member.type == Type::way) {
                    ways.push_back(member.id);
                }
            }
        });
        also(relations);
    };
    scan<Ids>(data, Type::relation, find_member_ways, [&](Ids& ways) {
        for (const Id way : ways) {
            bit_of(way) = true;
        }
        ways.clear();
    });

    using Blocks = std::vector<Block>;
    const auto pack_member_ways = [&](Blocks& packed, Objects ways) {
        for_each_present(ways, [&](const Object& way) {
            if (bit_of(way.id)) {
                packed.push_back(std::move(encode_blocks({&way, 1})[0]));
            }
        });
        also(ways);
    };
    scan<Blocks>(data, Type::way, pack_member_ways, [&](Blocks& packed) {
        for (const Block& way : packed) {
            Text record;
            VarintWriter(record).string(way.bytes);
            m_way_offsets.add(way.first, m_way_file.append(record.view()));
        }
        packed.clear();
    });
    m_way_offsets.finish();
    m_ways = m_way_file.map();

    using Locations = std::vector<std::pair<Id, Location>>;
    const auto find_locations = [&](Locations& locations, Objects nodes) {
        for_each_present(nodes, [&](const Object& node) { locations.emplace_back(node.id, node.location); });
        also(nodes);
    };
    scan<Locations>(data, Type::node, find_locations, [&](Locations& locations) {
        for (const auto& [id, location] : locations) {
            m_locations.add(id, location);
        }
        locations.clear();
    });
    m_locations.finish();
}

const Object* LatestMembers::way(Id id, Workspace& workspace) const {
    const uint64_t* offset = m_way_offsets.find(id, workspace.way_hint);
    if (offset == nullptr) {
        return nullptr;
    }
    workspace.way.clear();
    decode_block(Type::way, VarintReader(m_ways.substr(*offset)).string(), workspace.way);
    return workspace.way.objects.data();
}

TrackTable::TrackTable(const Dataset& data) {
    struct Tracks {
        std::vector<std::pair<Id, size_t>> lengths;
        std::vector<NodeVersion> versions;
    };
    const auto gather = [](Tracks& tracks, Objects nodes) {
        for_each_object(nodes, [&](Versions node) { tracks.lengths.emplace_back(node[0].id, node.size()); });
        std::ranges::transform(nodes, std::back_inserter(tracks.versions), NodeVersion::of);
    };
    scan<Tracks>(data, Type::node, gather, [&](Tracks& tracks) {
        uint64_t first = m_version_file.size();
        for (const auto& [id, length] : tracks.lengths) {
            m_ranges.add(id, {first, length});
            first += length;
        }
        m_version_file.append(tracks.versions);
        tracks = {};
    });
    m_ranges.finish();
    m_versions = m_version_file.map();
}

} // namespace osmdex
