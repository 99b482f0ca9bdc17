#include "store/holdings.hpp"

namespace osmdex {
namespace {

int64_t holder_key(uint32_t source, Type type) {
    return int64_t{source} * 4 + static_cast<int64_t>(type);
}

void for_each_existing(const Dataset& data, Type type, const std::function<void(Id)>& visit) {
    const auto collect = [](std::vector<Id>& ids, std::span<const Object> objects) {
        for_each_object(objects, [&](Versions versions) {
            if (versions.back().state != State::deleted) {
                ids.push_back(versions.back().id);
            }
        });
    };
    scan<std::vector<Id>>(data, type, collect, [&](std::vector<Id>& ids) {
        std::ranges::for_each(ids, visit);
        ids.clear();
    });
}

} // namespace

bool Holdings::holds(uint32_t source, ObjectId object) {
    if (!m_snapshot.state().lists_holdings()) {
        return true;
    }
    const Link link{holder_key(source, object.type), object.id};
    if (const auto changed = m_changes.find(link); changed != m_changes.end()) {
        return changed->second;
    }
    return m_finders.try_emplace(link.from, m_snapshot, Table::holdings).first->second.contains(link);
}

SourceNumbers Holdings::holders_of(ObjectId object) {
    SourceNumbers holders = m_snapshot.state().sources.numbers();
    std::erase_if(holders, [&](uint32_t source) { return !holds(source, object); });
    return holders;
}

void Holdings::set(uint32_t source, ObjectId object, bool is_held) {
    if (m_snapshot.state().lists_holdings() && holds(source, object) != is_held) {
        m_changes[{holder_key(source, object.type), object.id}] = is_held;
    }
}

void Holdings::write(Transaction& transaction) const {
    std::vector<Link> taken;
    std::vector<Link> given_up;
    for (const auto& [link, is_held] : m_changes) {
        (is_held ? taken : given_up).push_back(link);
    }
    insert_links(transaction, Table::holdings, std::move(taken));
    erase_links(transaction, Table::holdings, std::move(given_up));
}

void append_holdings(uint32_t source, const Dataset& data, const AppendEntry& append) {
    LinkPacker packer(Table::holdings, append);
    for (const Type type : all_types) {
        for_each_existing(data, type, [&](Id id) { packer.add({holder_key(source, type), id}); });
    }
    packer.finish();
}

void for_each_holding(const Snapshot& snapshot, uint32_t source, Type type, const std::function<void(Id)>& visit) {
    if (!snapshot.state().lists_holdings()) {
        return for_each_existing(snapshot, type, visit);
    }
    const int64_t key = holder_key(source, type);
    for_each_link_block(snapshot, Table::holdings, {key, key},
                        [&](std::span<const Link> links) { std::ranges::for_each(links, visit, &Link::to); });
}

} // namespace osmdex
