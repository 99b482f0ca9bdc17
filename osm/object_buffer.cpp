#include "osm/object_buffer.hpp"

namespace osmdex {

Object& ObjectBuffer::add(const Object& object) {
    const auto tags = allocate<Tag>(object.tags.size());
    std::ranges::transform(object.tags, tags.begin(),
                           [&](const Tag& tag) { return Tag{copy(tag.key), copy(tag.value)}; });
    const auto nodes = allocate<Id>(object.nodes.size());
    std::ranges::copy(object.nodes, nodes.begin());
    const auto members = allocate<Member>(object.members.size());
    std::ranges::transform(object.members, members.begin(),
                           [&](const Member& member) { return Member{member.type, member.id, copy(member.role)}; });
    const bool same_user = !objects.empty() && objects.back().user == object.user;
    const std::string_view user = same_user ? objects.back().user : copy(object.user);

    Object& added = objects.emplace_back(object);
    added.user = user;
    added.tags = tags;
    added.nodes = nodes;
    added.members = members;
    return added;
}

Versions ObjectBuffer::keep(Versions versions) {
    const auto kept = allocate<Object>(versions.size());
    for (size_t i = 0; i < versions.size(); ++i) {
        kept[i] = add(versions[i]);
        objects.pop_back();
    }
    return kept;
}

} // namespace osmdex
