#include "pipeline/extract.hpp"

#include "base/algorithms.hpp"
#include "input/osm_reader.hpp"
#include "output/pbf_writer.hpp"

#include <set>

namespace osmdex {
namespace {

/// The result is sorted.
std::vector<ObjectId> with_members(const Dataset& data, std::vector<ObjectId> objects) {
    ObjectReader reader(data);
    std::set<Id> relations_seen;
    for (size_t i = 0; i < objects.size(); ++i) { // the list grows on the way
        reader.trim();
        const bool is_new_relation = objects[i].type == Type::relation && relations_seen.insert(objects[i].id).second;
        const Object* relation = is_new_relation ? reader.find(objects[i], {}) : nullptr;
        for (const Member& member : relation != nullptr ? relation->members : std::span<const Member>()) {
            objects.push_back({member.type, member.id});
        }
    }
    sort_unique(objects);
    std::vector<ObjectId> nodes;
    for (const ObjectId object : objects) {
        reader.trim();
        const Object* way = object.type == Type::way ? reader.find(object, {}) : nullptr;
        for (const Id node : way != nullptr ? way->nodes : std::span<const Id>()) {
            nodes.push_back({Type::node, node});
        }
    }
    objects.append_range(nodes);
    sort_unique(objects);
    return objects;
}

} // namespace

PerType<Tally> write_extract(const Dataset& data, std::optional<std::vector<ObjectId>> wanted, Time time,
                             const File& file) {
    const BlocksWith blocks(data, wanted ? std::optional(with_members(data, std::move(*wanted))) : std::nullopt);
    PbfWriter writer(file, time);
    PerType<Tally> tallies;
    progress().begin("writing");
    const auto choose = [&](ObjectBuffer& chosen, std::span<const Object> objects) {
        for_each_object(objects, [&](Versions versions) {
            const Object& latest = versions.back();
            if (latest.state == State::deleted || !blocks.wants(latest.object_id())) {
                return;
            }
            if (latest.id < -object_limits::id) {
                fail("the data has coordinates in place of nodes, as from Overpass's `out geom`, and a PBF file needs "
                     "the nodes");
            }
            chosen.add(latest);
        });
    };
    for (const Type type : all_types) {
        scan<ObjectBuffer>(blocks, type, choose, [&](ObjectBuffer& chosen) {
            std::ranges::for_each(chosen.objects, [&](const Object& object) { writer.add(object); });
            tallies[type].read = tallies[type].written += chosen.objects.size();
            progress().advance(chosen.objects.size());
            chosen.clear();
        });
    }
    writer.finish();
    return tallies;
}

} // namespace osmdex
