#include "store/indexes.hpp"

#include "base/algorithms.hpp"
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

std::vector<ObjectId> find_in_cells(const Transaction& transaction, Table table, std::span<const Box> boxes) {
    std::vector<Link> links;
    for (const Box& box : boxes) {
        CellBox cells;
        cells.extend(box.min);
        cells.extend(box.max);
        std::vector<KeyRange> rows;
        for (unsigned level = 0; level < cell_levels; ++level) {
            for (int row = cells.south >> level; row <= cells.north >> level; ++row) {
                rows.emplace_back(cell_key(level, row, cells.west >> level), cell_key(level, row, cells.east >> level));
            }
        }
        links.append_range(find_links(transaction, table, rows));
    }
    return members_of_groups(links);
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
    // The finest level at which the box lies in at most two cells each way.
    unsigned level = 0;
    while ((box.east >> level) - (box.west >> level) > 1 || (box.north >> level) - (box.south >> level) > 1) {
        ++level;
    }
    const ObjectId object = versions.back().object_id();
    auto& cells = links[is_entity(versions) ? Table::cells : Table::untagged_cells];
    for (int row = box.south >> level; row <= box.north >> level; ++row) {
        for (int column = box.west >> level; column <= box.east >> level; ++column) {
            add_link(cells, {cell_key(level, row, column), IdGroup(object).code()});
        }
    }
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
