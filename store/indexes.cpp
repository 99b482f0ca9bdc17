#include "store/indexes.hpp"

#include "base/algorithms.hpp"
#include "osm/place_roles.hpp"
#include <libdeflate.h>
#include <set>

namespace osmdex {
namespace {

constexpr unsigned cell_shift = 17;
/// Each level's cells are twice as wide as the last's; the top one's span the map.
constexpr unsigned cell_levels = 16;

int64_t cell_key(unsigned level, unsigned row, unsigned column) {
    return int64_t{level} << 32U | int64_t{row} << 16U | column;
}

Table parent_table(Type member, Type parent) {
    constexpr PerType<Table> of_relations{{Table::node_relations, Table::way_relations, Table::relation_relations}};
    return parent == Type::way ? Table::node_ways : of_relations[member];
}

/// Eight neighbouring nodes share a key, as they mostly have the same parents. Other members are linked one by one.
int64_t member_key(ObjectId member) {
    return member.type == Type::node ? member.id >> 3 : member.id;
}

void add_link(std::vector<Link>& links, Link link) {
    if (links.empty() || links.back() != link) {
        links.push_back(link);
    }
}

std::vector<ObjectId> members_of_groups(const std::vector<Link>& links) {
    std::vector<ObjectId> firsts;
    firsts.reserve(links.size());
    for (const Link& link : links) {
        firsts.push_back(IdGroup(link.to)[0]);
    }
    sort_unique(firsts);
    std::vector<ObjectId> objects;
    for (const ObjectId first : firsts) {
        for (Id i = 0; i < IdGroup::size; ++i) {
            objects.push_back(IdGroup(first)[i]);
        }
    }
    return objects;
}

/// The keys of the cells that a box reaches into, on each level from `finest_level` up.
std::vector<KeyRange> cell_rows(const Box& box, int64_t base_key, unsigned finest_level) {
    CellBox cells;
    cells.extend(box.min);
    cells.extend(box.max);
    std::vector<KeyRange> rows;
    for (unsigned level = finest_level; level < cell_levels; ++level) {
        for (int row = cells.south >> level; row <= cells.north >> level; ++row) {
            rows.emplace_back(base_key + cell_key(level, row, cells.west >> level),
                              base_key + cell_key(level, row, cells.east >> level));
        }
    }
    return rows;
}

std::vector<ObjectId> find_in_cells(const Transaction& transaction, Table table, std::span<const Box> boxes,
                                    int64_t base_key = 0, unsigned finest_level = 0) {
    std::vector<Link> links;
    for (const Box& box : boxes) {
        links.append_range(find_links(transaction, table, cell_rows(box, base_key, finest_level)));
    }
    return members_of_groups(links);
}

/// Files an object on the finest level, from `level` up, at which its box lies in at most two cells each way.
void link_in_cells(ObjectId object, const CellBox& box, int64_t base_key, unsigned level, std::vector<Link>& links) {
    while ((box.east >> level) - (box.west >> level) > 1 || (box.north >> level) - (box.south >> level) > 1) {
        ++level;
    }
    for (int row = box.south >> level; row <= box.north >> level; ++row) {
        for (int column = box.west >> level; column <= box.east >> level; ++column) {
            add_link(links, {base_key + cell_key(level, row, column), IdGroup(object).code()});
        }
    }
}

} // namespace

void CellBox::extend(Location location) {
    if (location.known()) {
        const auto x = static_cast<uint16_t>((int64_t{location.x} + Location::max_x) >> cell_shift);
        const auto y = static_cast<uint16_t>((int64_t{location.y} + Location::max_y) >> cell_shift);
        extend({x, y, x, y});
    }
}

void CellBox::extend(const CellBox& other) {
    *this = {std::min(west, other.west), std::min(south, other.south), std::max(east, other.east),
             std::max(north, other.north)};
}

void link_members(const Object& version, LinkSets& links) {
    if (!version.nodes.empty()) {
        auto& node_ways = links[Table::node_ways];
        for (const Id node : version.nodes) {
            add_link(node_ways, {member_key({Type::node, node}), version.id});
        }
    }
    for (const Member& member : version.members) {
        add_link(links[parent_table(member.type, Type::relation)], {member_key({member.type, member.id}), version.id});
    }
}

void link_changeset(const Object& version, LinkSets& links) {
    if (version.changeset != 0) {
        add_link(links[Table::changesets], {version.changeset, IdGroup(version.object_id()).code()});
    }
}

void link_changeset_outside(uint32_t changeset, Time seen, LinkSets& links) {
    add_link(links[Table::outside_changesets], {changeset, seen / seconds_per_day});
}

void link_cells(Versions versions, const CellBox& box, LinkSets& links) {
    if (box.empty()) {
        return;
    }
    const ObjectId object = versions.back().object_id();
    if (!is_entity(versions)) {
        return link_in_cells(object, box, 0, 0, links[Table::untagged_cells]);
    }
    link_in_cells(object, box, 0, 0, links[Table::cells]);
    std::vector<PlaceSet> sets_before;
    for (const Object& version : versions) {
        if (std::vector<PlaceSet> sets = PlaceSet::of(version); sets != sets_before) {
            for (const PlaceSet& set : sets) {
                set.link(object, box, links[Table::place_cells]);
            }
            sets_before = std::move(sets);
        }
    }
}

PlaceSet PlaceSet::lines_named(std::string_view name) {
    constexpr uint32_t numbers = (1U << 27U) - 2;
    return {2 + libdeflate_crc32(0, name.data(), name.size()) % numbers, 5};
}

std::vector<PlaceSet> PlaceSet::of(const Object& version) {
    std::vector<PlaceSet> sets;
    if (is_landmark(version)) {
        sets.push_back(version.type == Type::node ? nodes() : areas());
    }
    if (const std::string_view name = line_name(version); !name.empty()) {
        sets.push_back(lines_named(name));
    }
    return sets;
}

void PlaceSet::link(ObjectId object, const CellBox& box, std::vector<Link>& links) const {
    link_in_cells(object, box, m_key, m_finest_level, links);
}

std::vector<ObjectId> PlaceSet::find(const Transaction& transaction, std::span<const Box> boxes) const {
    return find_in_cells(transaction, Table::place_cells, boxes, m_key, m_finest_level);
}

std::vector<ObjectId> PlaceSet::find(std::span<const Link> links, std::span<const Box> boxes) const {
    std::vector<Link> found;
    for (const Box& box : boxes) {
        for (const auto& [first, last] : cell_rows(box, m_key, m_finest_level)) {
            found.insert(found.end(), std::ranges::lower_bound(links, first, {}, &Link::from),
                         std::ranges::upper_bound(links, last, {}, &Link::from));
        }
    }
    return members_of_groups(found);
}

std::vector<ObjectId> find_parents(const Transaction& transaction, std::span<const ObjectId> members,
                                   Type parent_type) {
    std::vector<ObjectId> parents;
    for (const Type type : {Type::node, Type::way}) {
        std::vector<KeyRange> keys;
        for (const ObjectId member : members) {
            if (member.type == type && type < parent_type) {
                keys.emplace_back(member_key(member), member_key(member));
            }
        }
        sort_unique(keys);
        for (const Link& link : find_links(transaction, parent_table(type, parent_type), keys)) {
            parents.push_back({parent_type, link.to});
        }
    }
    sort_unique(parents);
    return parents;
}

std::vector<ObjectId> find_super_relations(const Transaction& transaction, std::span<const ObjectId> members) {
    std::vector<KeyRange> children;
    for (const ObjectId member : members) {
        if (member.type == Type::relation) {
            children.emplace_back(member.id, member.id);
        }
    }
    std::set<ObjectId> found;
    while (!children.empty()) {
        sort_unique(children);
        for (const Link& link : find_links(transaction, Table::relation_relations, std::exchange(children, {}))) {
            if (found.insert({Type::relation, link.to}).second) {
                children.emplace_back(link.to, link.to);
            }
        }
    }
    return {found.begin(), found.end()};
}

ChangesetObjects find_changeset(const Transaction& transaction, uint32_t changeset) {
    const std::array range{KeyRange{changeset, changeset}};
    return {members_of_groups(find_links(transaction, Table::changesets, range)),
            !find_links(transaction, Table::outside_changesets, range).empty()};
}

std::vector<uint32_t> list_changesets(const Transaction& transaction, uint32_t first, uint32_t last) {
    constexpr int64_t ids_per_step = 1'000'000; // so that only a part of the links is in memory at a time
    std::vector<uint32_t> ids;
    for (int64_t from = first; from <= last; from += ids_per_step) {
        const KeyRange range{from, std::min<int64_t>(from + ids_per_step - 1, last)};
        for (const Link& link : find_links(transaction, Table::changesets, {&range, 1})) {
            if (ids.empty() || ids.back() != link.from) {
                ids.push_back(static_cast<uint32_t>(link.from));
            }
        }
    }
    return ids;
}

std::vector<ObjectId> find_entities(const Transaction& transaction, std::span<const Box> boxes) {
    return find_in_cells(transaction, Table::cells, boxes);
}

std::vector<ObjectId> find_untagged_nodes(const Transaction& transaction, std::span<const Box> boxes) {
    return find_in_cells(transaction, Table::untagged_cells, boxes);
}

} // namespace osmdex
