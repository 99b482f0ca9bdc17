#include "replication/region_filter.hpp"

namespace osmdex {

namespace {

/// Adds the nodes that a stored way uses and the store has lacked so far.
void take_awaited_nodes(const Diff& diff, StoreEditor& store, std::set<ObjectId>& taken) {
    std::vector<ObjectId> left;
    for (const Object& change : diff.objects()) {
        if (change.type == Type::node && !taken.contains(change.object_id())) {
            left.push_back(change.object_id());
        }
    }
    for (const ObjectId way : store.find_ways_of(left)) {
        const Versions versions = store.versions(way);
        for (const Id node : versions.empty() ? std::span<const Id>() : versions.back().nodes) {
            if (std::ranges::binary_search(left, ObjectId{Type::node, node})) {
                taken.insert({Type::node, node});
            }
        }
    }
}

} // namespace

std::set<ObjectId> select_in_region(const Diff& diff, const Region& region, StoreEditor& store) {
    std::set<ObjectId> taken;
    std::set<Id> nodes_inside;
    const auto is_inside = [&](const Object& node) { return node.location.known() && region.contains(node.location); };
    const auto node_is_inside = [&](Id node) {
        return nodes_inside.contains(node) || std::ranges::any_of(store.versions({Type::node, node}), is_inside);
    };
    const auto is_held = [&](ObjectId object) { return taken.contains(object) || !store.versions(object).empty(); };
    const auto belongs = [&](const Object& version) {
        return std::ranges::any_of(version.nodes, node_is_inside) ||
               std::ranges::any_of(version.members,
                                   [&](const Member& member) { return is_held({member.type, member.id}); });
    };
    std::vector<Versions> relations_left;
    for_each_object(diff.objects(), [&](Versions versions) {
        const ObjectId object = versions[0].object_id();
        const bool inside = object.type == Type::node && std::ranges::any_of(versions, is_inside);
        if (inside) {
            nodes_inside.insert(object.id);
        }
        if (inside || is_held(object) || std::ranges::any_of(versions, belongs)) {
            taken.insert(object);
            for (const Object& version : versions) {
                for (const Id node : version.nodes) {
                    taken.insert({Type::node, node});
                }
            }
        } else if (object.type == Type::relation) {
            relations_left.push_back(versions);
        }
    });
    take_awaited_nodes(diff, store, taken);
    // A relation may come before the one that it has as a member.
    for (const Versions versions : relations_left) {
        if (std::ranges::any_of(versions, belongs)) {
            taken.insert(versions[0].object_id());
        }
    }
    return taken;
}

bool covers_far_more(const Diff& diff, const Extent& extent) {
    constexpr int32_t zone_size = 20 * Location::per_degree;
    constexpr size_t least_zones = 4;
    size_t located = 0;
    size_t foreign = 0;
    std::set<std::pair<int32_t, int32_t>> zones;
    for (const Object& object : diff.objects()) {
        located += object.location.known() ? 1 : 0;
        if (object.location.known() && !extent.contains(object.location)) {
            ++foreign;
            zones.emplace(object.location.x / zone_size, object.location.y / zone_size);
        }
    }
    return 2 * foreign > located && zones.size() >= least_zones;
}

void refuse_planet(const std::string& name) {
    fail<Refusal>("{} has changes all over the planet, but the store holds an extract; add --region W,S,E,N or "
                  "--region FILE.geojson to take only your area, or follow the extract's own feed",
                  name);
}

} // namespace osmdex
