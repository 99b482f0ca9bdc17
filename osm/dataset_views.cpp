#include "osm/dataset_views.hpp"

namespace osmdex {

std::string DatasetAt::block_bytes(Type type, Id last) const {
    ObjectBuffer all;
    m_data.read_block(type, last, all);
    std::vector<Object> in_force;
    for_each_object(all.objects, [&](Versions versions) {
        if (const Object* version = existing_at(versions, m_moment)) {
            in_force.push_back(*version);
        }
    });
    // A block is known by its last id, so that one has to stay, as a deletion if need be.
    if (in_force.empty() || in_force.back().id != last) {
        Object& absent = in_force.emplace_back();
        absent.type = type;
        absent.id = last;
        absent.state = State::deleted;
    }
    return std::move(encode_blocks(in_force, {.bytes = SIZE_MAX / 4, .versions = SIZE_MAX / 4}).at(0).bytes);
}

} // namespace osmdex
