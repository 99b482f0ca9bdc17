#include "replication/editor_changes.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"

namespace osmdex {
namespace {

using NewIds = std::map<ObjectId, Id>;

bool is_editor(const std::string& generator) {
    const std::string program = lower_case(generator.substr(0, generator.find_first_of(" /")));
    return std::ranges::contains(std::array{"josm", "id", "rapid", "vespucci", "merkaartor", "level0"}, program);
}

/// A file may also change or delete what an earlier one created. Then its negative id means the stored object.
bool is_creation(const Object& change, const Diff& diff) {
    // osmium puts whatever has no version under <modify>.
    const bool says_modify = change.is_modified && !diff.generator.contains("osmium");
    return change.id < 0 && change.visible() && !says_modify && change.version <= 1;
}

/// The record of the ids that earlier files' new objects got in place of this one.
std::string renumbering_record(ObjectId object) {
    return "renumbered/" + to_string(object);
}

Id new_id_of(ObjectId object, const NewIds& new_ids) {
    const auto found = object.id < 0 ? new_ids.find(object) : new_ids.end();
    return found != new_ids.end() ? found->second : object.id;
}

Object with_new_members(Object object, const NewIds& new_ids, ObjectBuffer& buffer) {
    const auto nodes = buffer.allocate<Id>(object.nodes.size());
    std::ranges::transform(object.nodes, nodes.begin(),
                           [&](Id node) { return new_id_of({Type::node, node}, new_ids); });
    const auto members = buffer.allocate<Member>(object.members.size());
    std::ranges::transform(object.members, members.begin(), [&](const Member& member) {
        return Member{member.type, new_id_of({member.type, member.id}, new_ids), member.role};
    });
    object.nodes = nodes;
    object.members = members;
    return object;
}

/// An editor's later save repeats the new objects of an earlier one. Such an object is the same, and gets the id that
/// it got then. `fresh` lists those that get an id which no object had.
NewIds choose_new_ids(const Diff& diff, StoreEditor& store, std::vector<ObjectId>& fresh) {
    PerType<Id> lowest{};
    for (const Object& change : diff.objects()) {
        lowest[change.type] = std::min(lowest[change.type], change.id);
    }
    NewIds new_ids;
    const auto renumber_if_taken = [&](const Object& change) {
        ObjectBuffer scratch;
        const Object wanted = with_new_members(change, new_ids, scratch);
        const auto is_it = [&](Id id) {
            const Versions stored = store.versions({change.type, id});
            return !stored.empty() && has_same_content(stored.back(), wanted);
        };
        if (store.versions(change.object_id()).empty() || is_it(change.id)) {
            return;
        }
        for (const Id earlier : store.record(renumbering_record(change.object_id()))) {
            if (is_it(earlier)) {
                new_ids[change.object_id()] = earlier;
                return;
            }
        }
        Id& id = lowest[change.type];
        while (!store.versions({change.type, --id}).empty()) {
        }
        new_ids[change.object_id()] = id;
        fresh.push_back(change.object_id());
    };
    // A new id for one relation makes those that hold it differ too, and they may have come before it.
    for (size_t known = SIZE_MAX; std::exchange(known, new_ids.size()) != new_ids.size();) {
        for (const Object& change : diff.objects()) {
            if (is_creation(change, diff) && !new_ids.contains(change.object_id())) {
                renumber_if_taken(change);
            }
        }
    }
    return new_ids;
}

} // namespace

bool rewrites_a_version(const Object& change, Versions stored) {
    const auto has_its_number = [&](const Object& version) {
        return version.visible() && version.version == change.version;
    };
    const auto is_its_copy = [&](const Object& version) {
        return has_its_number(version) && has_same_content(version, change);
    };
    return change.id > 0 && change.version != 0 && change.visible() && std::ranges::any_of(stored, has_its_number) &&
           std::ranges::none_of(stored, is_its_copy);
}

bool is_from_editor(const Diff& diff, StoreEditor& store) {
    if (diff.state || is_editor(diff.generator)) {
        return !diff.state;
    }
    store.prefetch(diff.objects());
    bool rewrites = false;
    for (const Object& change : diff.objects()) {
        const Versions stored = store.versions(change.object_id());
        if (change.id > 0 && !stored.empty() && change.version > stored.back().version) {
            return false;
        }
        rewrites = rewrites || rewrites_a_version(change, stored);
    }
    return rewrites;
}

void prepare_editor_changes(Diff& diff, StoreEditor& store) {
    for (Object& change : diff.buffer.objects) {
        const Versions stored = store.versions(change.object_id());
        if (!stored.empty() && change.version != 0 && change.version < stored.back().version) {
            const bool is_there = change.visible() ? has_same_content(change, stored.back()) : !stored.back().visible();
            if (!is_there) {
                fail<Refusal>("{}: {} was edited from version {}, but the store has version {}; update the data in the "
                              "editor, and save the changes again",
                              diff.name, to_string(change.object_id()), change.version, stored.back().version);
            }
        }
        change.timestamp = change.changeset = change.uid = 0;
        change.user = {};
    }
    diff.newest_edit = 0;
}

void renumber_new_objects(Diff& diff, StoreEditor& store) {
    std::vector<ObjectId> fresh;
    const NewIds new_ids = choose_new_ids(diff, store, fresh);
    if (new_ids.empty()) {
        return;
    }
    for (const ObjectId object : fresh) {
        Json earlier = store.record(renumbering_record(object));
        earlier.push_back(new_ids.at(object));
        store.records[renumbering_record(object)] = earlier;
    }
    if (!fresh.empty()) {
        log::warning("{}: the store has other objects under the ids of {} new ones, which are added beside them: {} as "
                     "{}; to change an object that an earlier file created, put it under <modify>",
                     diff.name, fresh.size(), to_string(fresh[0]), to_string({fresh[0].type, new_ids.at(fresh[0])}));
    }
    for (Object& change : diff.buffer.objects) {
        change = with_new_members(change, new_ids, diff.buffer);
        change.id = new_id_of(change.object_id(), new_ids);
    }
    diff.sort();
}

} // namespace osmdex
