#include "changesets/changeset.hpp"

#include "base/algorithms.hpp"
#include "geometry/shape_builder.hpp"
#include "store/indexes.hpp"
#include "store/retention.hpp"

#include <map>
#include <unordered_map>

namespace osmdex {
namespace {

/// A changeset's own versions of one object.
struct Edit {
    const Object* before = nullptr; ///< the version before the first, which may be a deletion
    const Object* first = nullptr;
    const Object* last = nullptr;
};

/// A moment at which the changeset edited an object or one of its members.
struct Touch {
    Time time = 0;
    bool reshapes = false;

    auto operator<=>(const Touch&) const = default;
};

enum class When { before, after };

template <typename Value>
struct Sides {
    Value before;
    Value after;

    Value& operator[](When when) { return when == When::before ? before : after; }
    const Value& operator[](When when) const { return when == When::before ? before : after; }
};

bool exists(const Object* version) {
    return version != nullptr && version->state != State::deleted;
}

bool exists(const NodeVersion* version) {
    return version != nullptr && !version->is_deleted;
}

/// The last version before `end` that OSM itself had. A changeset's author never saw the edits that were only made to
/// this store.
template <typename Version>
const Version* real_version_before(const Version* end, std::span<const Version> versions) {
    while (end != versions.data()) {
        if (!is_local_edit(*--end)) {
            return end;
        }
    }
    return nullptr;
}

template <typename Version>
Location location_of(const Version* node) {
    return exists(node) ? node->location : Location{};
}

/// Whether going from one version to another alters the shape of what holds the object.
bool alters_shape(const Object* before, const Object* after) {
    return exists(before) && before->type != Type::relation &&
           (!exists(after) || before->location != after->location || !std::ranges::equal(before->nodes, after->nodes));
}

class ChangesetBuilder {
public:
    ChangesetBuilder(StoreReader& reader, uint32_t id) : m_reader(reader) { m_result.id = id; }

    Changeset edits() {
        find_edits();
        return std::move(m_result);
    }

    Changeset build() {
        find_edits();
        std::vector<ObjectId> indirect;
        for (const Type type : {Type::way, Type::relation}) {
            std::vector<ObjectId> parents = m_reader.parents(m_reshaped, type);
            std::ranges::copy_if(m_edited, std::back_inserter(parents),
                                 [&](ObjectId object) { return object.type == type; });
            sort_unique(parents);
            for (const ObjectId parent : parents) {
                if (inherit_touches(parent) && edit_of(parent) == nullptr) {
                    indirect.push_back(parent);
                }
            }
        }
        std::ranges::for_each(m_edited, [&](ObjectId object) { add_edited(object); });
        std::ranges::for_each(indirect, [&](ObjectId object) { add_reshaped(object); });
        return std::move(m_result);
    }

private:
    void find_edits() {
        const ChangesetObjects found = m_reader.changeset(m_result.id);
        m_result.reaches_outside = found.reaches_outside;
        m_result.first_commit = m_reader.state().commit;
        for (const ObjectId object : found.candidates) {
            const Versions versions = m_reader.versions(object);
            Edit edit;
            for (const Object& version : versions) {
                if (version.changeset != m_result.id) {
                    continue;
                }
                const Object* previous = real_version_before(&version, versions);
                if (edit.first == nullptr) {
                    edit = {previous, &version, nullptr};
                }
                edit.last = &version;
                m_touches[object.type][object.id].push_back({version.time, alters_shape(previous, &version)});
                count(version);
            }
            if (edit.first != nullptr) {
                note(object, edit);
            }
        }
    }

    void count(const Object& version) {
        ++m_result.edit_count;
        if (m_result.first_edit == nullptr || version.time < m_result.first_edit->time) {
            m_result.first_edit = &version;
        }
        m_result.last_edit_time = std::max<Time>(m_result.last_edit_time, version.time);
        m_result.first_commit = std::min(m_result.first_commit, version.commit);
        const Time covered_from = m_reader.state().covered_from;
        m_result.lacks_data |= covered_from > 0 && version.time < covered_from + (version.commit == 0 ? 1 : 0);
    }

    void note(ObjectId object, const Edit& edit) {
        m_edited.push_back(object);
        m_edits[object.type][object.id] = edit;
        const bool lacks_old_version = edit.first->version > (edit.before != nullptr ? edit.before->version : 0) + 1;
        m_result.lacks_data |= lacks_old_version;
        m_result.whole_objects += lacks_old_version ? 0 : 1;
        if (alters_shape(edit.before, edit.last)) {
            m_reshaped.push_back(object);
        } else {
            std::ranges::for_each(m_touches[object.type][object.id], [](Touch& touch) { touch.reshapes = false; });
        }
    }

    const Edit* edit_of(ObjectId object) const {
        const auto found = m_edits[object.type].find(object.id);
        return found == m_edits[object.type].end() ? nullptr : &found->second;
    }

    /// The version that the changeset's author saw at one of its moments.
    template <typename Version>
    const Version* seen_at(std::span<const Version> versions, Time time) const {
        const auto happened = versions_up_to(versions, {.time = static_cast<uint32_t>(time), .changeset = m_result.id});
        return real_version_before(happened.data() + happened.size(), versions);
    }

    /// Gives the parent the touches that fell on an object while it was its member. Returns whether any reshapes it.
    bool inherit_touches(ObjectId parent) {
        const Versions versions = m_reader.versions(parent);
        const Object* first = seen_at(versions, m_result.first_edit->time);
        const Object* last = seen_at(versions, m_result.last_edit_time);
        std::vector<Touch> inherited;
        for (const Object* version = first != nullptr ? first : versions.data(); last != nullptr && version <= last;
             ++version) {
            const auto take_from = [&](Type type, Id member) {
                if (const auto touches = m_touches[type].find(member); touches != m_touches[type].end()) {
                    std::ranges::copy_if(touches->second, std::back_inserter(inherited),
                                         [&](Touch touch) { return seen_at(versions, touch.time) == version; });
                }
            };
            std::ranges::for_each(version->nodes, [&](Id node) { take_from(Type::node, node); });
            for (const Member& member : version->members) {
                if (member.type != Type::relation) {
                    take_from(member.type, member.id);
                }
            }
        }
        if (inherited.empty()) {
            return false;
        }
        auto& touches = m_touches[parent.type][parent.id];
        touches.append_range(inherited);
        sort_unique(touches);
        const bool reshaped = std::ranges::any_of(inherited, &Touch::reshapes);
        if (reshaped) {
            m_reshaped.push_back(parent);
        }
        return reshaped;
    }

    /// The version, on both sides, of a member that the changeset did not edit.
    template <typename Version>
    const Version* unedited_member(std::span<const Version> versions, Time moment) const {
        const Version* version = seen_at(versions, moment);
        if (version == nullptr && !versions.empty() && versions[0].time == moment) {
            return versions.data(); // a higher changeset made it in that second, and must have come first after all
        }
        if (version != nullptr && !exists(version) && version != versions.data()) {
            return real_version_before(version, versions);
        }
        return version;
    }

    /// The versions of a member that it did edit. If that did not exist on one side, another changeset came in between,
    /// and the other side is all there is. An old version that is missing has marked the changeset already.
    static Sides<const Object*> edited_member(const Edit& edit) {
        return {exists(edit.before) ? edit.before : edit.last, exists(edit.last) ? edit.last : edit.before};
    }

    Sides<const Object*> way_versions(Id way, Time moment) {
        if (const Edit* edit = edit_of({Type::way, way})) {
            return edited_member(*edit);
        }
        const Object* version = unedited_member(m_reader.versions({Type::way, way}), moment);
        return {version, version};
    }

    Sides<Location> node_locations(Id node, Time moment) {
        if (const Edit* edit = edit_of({Type::node, node})) {
            const auto versions = edited_member(*edit);
            return {location_of(versions.before), location_of(versions.after)};
        }
        const Location location = location_of(unedited_member(m_reader.track(node), moment));
        return {location, location};
    }

    /// Kept, since most of the work is in long ways that both sides of a relation share, and several relations too.
    const Sides<std::vector<Location>>& line_of(const Object& way, Time moment) {
        const auto [entry, is_new] = m_lines.try_emplace({&way, moment});
        auto& line = entry->second;
        if (is_new) {
            line.before.resize(way.nodes.size());
            line.after.resize(way.nodes.size());
            for (size_t i = 0; i < way.nodes.size(); ++i) {
                const auto node = node_locations(way.nodes[i], moment);
                line.before[i] = node.before;
                line.after[i] = node.after;
            }
        }
        return line;
    }

    /// One version's geometry on the sides that are wanted. Ways that have too many nodes in all count as missing.
    Sides<Side> sides_of(const Object& object, Time moment, std::initializer_list<When> wanted, bool with_ways = true) {
        Sides<Side> sides;
        for (const When when : wanted) {
            sides[when].object = &object;
            sides[when].member_ends.reserve(object.members.size());
            if (object.type == Type::way) {
                sides[when].points = line_of(object, moment)[when];
            }
        }
        for (const Member& member : object.members) {
            const auto locations = member.type == Type::node ? node_locations(member.id, moment) : Sides<Location>{};
            const auto versions =
                member.type == Type::way && with_ways ? way_versions(member.id, moment) : Sides<const Object*>{};
            for (const When when : wanted) {
                Side& side = sides[when];
                if (member.type == Type::node) {
                    side.points.push_back(locations[when]);
                } else if (exists(versions[when])) {
                    side.points.append_range(line_of(*versions[when], moment)[when]);
                }
                if (side.points.size() > most_nodes_in_shape) {
                    return sides_of(object, moment, wanted, false);
                }
                side.lacks_way |= member.type == Type::way && !exists(versions[when]);
                side.member_ends.push_back(side.points.size());
            }
        }
        return sides;
    }

    void add(Element element) {
        for (const Side* side : {&element.before, &element.after}) {
            m_result.lacks_data |= side->lacks_way || !std::ranges::all_of(side->points, &Location::known);
        }
        m_result.elements.push_back(std::move(element));
    }

    Time last_touch(ObjectId object) { return std::ranges::max(m_touches[object.type][object.id]).time; }

    void add_edited(ObjectId object) {
        const Edit& edit = *edit_of(object);
        const bool existed = edit.before != nullptr && edit.before->visible();
        if (existed || edit.last->visible()) {
            const Time moment = last_touch(object);
            add({!existed ? Action::create : (edit.last->visible() ? Action::modify : Action::remove), false,
                 existed ? sides_of(*edit.before, moment, {When::before}).before : Side{},
                 edit.last->visible() ? sides_of(*edit.last, moment, {When::after}).after : Side{edit.last, {}, {}}});
        }
    }

    void add_reshaped(ObjectId object) {
        const Time moment = last_touch(object);
        const Object& version = *seen_at(m_reader.versions(object), moment);
        auto sides = sides_of(version, moment, {When::before, When::after});
        if (version.visible() && sides.before.points != sides.after.points) {
            add({Action::modify, true, std::move(sides.before), std::move(sides.after)});
        }
    }

    StoreReader& m_reader;
    Changeset m_result;
    std::vector<ObjectId> m_edited;
    std::vector<ObjectId> m_reshaped;
    PerType<std::unordered_map<Id, Edit>> m_edits;
    PerType<std::unordered_map<Id, std::vector<Touch>>> m_touches;
    std::map<std::pair<const Object*, Time>, Sides<std::vector<Location>>> m_lines;
};

} // namespace

Holding holding_of(StoreReader& reader, uint32_t id) {
    const std::vector<ObjectId> candidates = reader.changeset(id).candidates;
    if (candidates.empty() || !reader.state().has_pruned()) {
        return candidates.empty() ? Holding::nothing : Holding::edits;
    }
    const Changeset left = find_changeset_edits(reader, id);
    const Time covered_from = reader.state().covered_from;
    if (left.first_edit == nullptr || left.first_edit->time <= covered_from) {
        return Holding::pruned;
    }
    // Its remaining edits are all covered, but it may have begun earlier. Say it edited a node at 10:00, someone else
    // did at 11:00, and the coverage begins at 12:00. Its version is then gone, while its link to the node is still
    // there.
    const auto may_hide_an_edit = [&](ObjectId object) {
        const Versions versions = reader.versions(object);
        return !versions.empty() && versions[0].version > 1 && versions[0].time <= covered_from &&
               versions[0].time > left.last_edit_time - longest_changeset &&
               !std::ranges::contains(versions, id, &Object::changeset);
    };
    return std::ranges::any_of(candidates, may_hide_an_edit) ? Holding::pruned : Holding::edits;
}

Changeset find_changeset_edits(StoreReader& reader, uint32_t id) {
    return ChangesetBuilder(reader, id).edits();
}

Changeset build_changeset(StoreReader& reader, uint32_t id) {
    return ChangesetBuilder(reader, id).build();
}

} // namespace osmdex
