#pragma once

#include "base/time.hpp"
#include "geometry/shape.hpp"
#include "store/links.hpp"

/// What the link tables hold. They are coarse to stay small: most links stand for a group of eight ids, and a link
/// stays until the store is compacted, even if the reason for it is gone. So a look-up gives candidates, which the
/// caller checks against the objects.
namespace osmdex {

/// A run of neighbouring ids of one type.
class IdGroup {
public:
    static constexpr Id size = 8;

    explicit IdGroup(ObjectId member) : m_code((member.id >> 3) * 4 + static_cast<int64_t>(member.type)) {}
    explicit IdGroup(int64_t code) : m_code(code) {}

    int64_t code() const { return m_code; }
    ObjectId operator[](Id index) const { return {static_cast<Type>(m_code & 3), (m_code >> 2) * size + index}; }

private:
    int64_t m_code;
};

/// A box on a grid of cells about 1.5 km high.
struct CellBox {
    uint16_t west = UINT16_MAX;
    uint16_t south = UINT16_MAX;
    uint16_t east = 0;
    uint16_t north = 0;

    bool empty() const { return west > east; }
    /// Passes over an unknown location.
    void extend(Location location);
    void extend(const CellBox& other);
    bool operator==(const CellBox&) const = default;
};

/// The box around every place where an object or its members have ever been. `box_of(ObjectId)` gives a member's.
template <typename BoxOf>
CellBox all_time_box(Versions versions, BoxOf box_of) {
    CellBox box;
    for (const Object& version : versions) {
        box.extend(version.location);
        for (const Id node : version.nodes) {
            box.extend(box_of(ObjectId{Type::node, node}));
        }
        for (const Member& member : version.members) {
            if (member.type != Type::relation) {
                box.extend(box_of(ObjectId{member.type, member.id}));
            }
        }
    }
    return box;
}

void link_members(const Object& version, LinkSets& links);
void link_changeset(const Object& version, LinkSets& links);
/// Notes that a changeset has edits which the store did not take, and the day on which it saw them.
void link_changeset_outside(uint32_t changeset, Time seen, LinkSets& links);
/// Nodes that never had a tag have a table of their own, as most questions are not about them.
void link_cells(Versions versions, const CellBox& box, LinkSets& links);

/// One of the sets of objects that place search finds by where they are: the landmarks that are areas, those that are
/// nodes, or the lines of one name. See osm/place_roles.hpp.
class PlaceSet {
public:
    static PlaceSet areas() { return {0, 2}; }
    static PlaceSet nodes() { return {1, 3}; }
    /// Some other names share the set.
    static PlaceSet lines_named(std::string_view name);
    /// The sets that a version belongs to.
    static std::vector<PlaceSet> of(const Object& version);

    void link(ObjectId object, const CellBox& box, std::vector<Link>& links) const;

    /// Sorted candidates for those that have ever reached into one of the boxes, from a store or from sorted links.
    std::vector<ObjectId> find(const Transaction& transaction, std::span<const Box> boxes) const;
    std::vector<ObjectId> find(std::span<const Link> links, std::span<const Box> boxes) const;

    bool operator==(const PlaceSet&) const = default;

private:
    PlaceSet(uint32_t number, unsigned finest_level) : m_key(int64_t{number} << 36U), m_finest_level(finest_level) {}

    int64_t m_key; ///< is added to those of the cells
    unsigned m_finest_level;
};

// Each of these returns a sorted list of candidates.

/// The ways or relations that have one of the nodes and ways among `members`, or once did.
std::vector<ObjectId> find_parents(const Transaction& transaction, std::span<const ObjectId> members, Type parent_type);

/// The relations that have one of the relations among `members`, at any depth, or once did.
std::vector<ObjectId> find_super_relations(const Transaction& transaction, std::span<const ObjectId> members);

struct ChangesetObjects {
    std::vector<ObjectId> candidates;
    bool reaches_outside = false;
};
ChangesetObjects find_changeset(const Transaction& transaction, uint32_t changeset);

/// The changesets from `first` to `last`.
std::vector<uint32_t> list_changesets(const Transaction& transaction, uint32_t first, uint32_t last);

/// The entities that have ever reached into one of the boxes.
std::vector<ObjectId> find_entities(const Transaction& transaction, std::span<const Box> boxes);
/// The same for the nodes that are no entities.
std::vector<ObjectId> find_untagged_nodes(const Transaction& transaction, std::span<const Box> boxes);

} // namespace osmdex
