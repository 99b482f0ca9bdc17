#include "history/tracker.hpp"

#include "geometry/area_rule.hpp"

#include <bit>

namespace osmdex {
namespace {

/// Mixes the bits. No two inputs give the same result, and 0 stays 0.
uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 32U) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29U) * 0xbf58476d1ce4e5b9;
    return bits ^ bits >> 32U;
}

/// Two hashes of a path, one that depends on the edges' direction and one that does not. Each is a sum over the edges,
/// so when a node moves only its two edges need to be replaced, however long the way is.
struct EdgeSums {
    uint64_t directed = 0;
    uint64_t undirected = 0;

    /// Adds an edge if `sign` is 1, and removes it if that is -1. `from` and `to` are hashes of locations, or 0 for a
    /// missing node and beyond the ends of the path.
    void add(uint64_t from, uint64_t to, int64_t sign) {
        directed += sign * scramble(from + 3 * std::rotl(to, 17));
        undirected += from != to ? sign * from * to : 0;
    }
};

} // namespace

void Tracker::track(Timeline& timeline, const Filter& filter, ObjectReader& reader) {
    m_reader = &reader;
    m_box = {};
    follow(
        timeline.versions, [&](const Object& version) { return version.visible() && filter.may_match(version); },
        timeline.steps);
    if (int64_t{m_box.max.x} - m_box.min.x > Location::max_x) { // an edge may cross the antimeridian
        m_box.min.x = -Location::max_x;
        m_box.max.x = Location::max_x;
    }
    timeline.box = m_box;
    if (!m_members[Type::node].empty() || !m_members[Type::way].empty()) {
        m_members = {};
    }
}

uint64_t Tracker::visit(Location location) {
    if (!location.known()) {
        return 0;
    }
    m_box.extend(location);
    return scramble(std::bit_cast<uint64_t>(location) ^ std::bit_cast<uint64_t>(Location{}));
}

void Tracker::note_news(uint32_t commit, uint32_t time) const {
    if (News* news = m_bounds.news; news != nullptr && commit > news->after) {
        news->commits.insert(commit);
        news->earliest = std::min(news->earliest, time);
    }
}

template <typename Matches>
void Tracker::follow(Versions versions, Matches matches, std::vector<Step>& steps) {
    for (uint32_t i = 0; i < versions.size(); ++i) {
        const Object& version = versions[i];
        note_news(version.commit, version.time);
        const Tenure tenure{std::max(version.time, m_bounds.floor),
                            i + 1 < versions.size() ? int64_t{versions[i + 1].time} : INT64_MAX};
        if (tenure.end <= tenure.start) {
            continue;
        }
        Step step{version.time, version.changeset, version.uid, i, matches(version)};
        step.course = step.matches ? visit(version.location) : 0;
        if (!step.matches || version.type == Type::node) {
            steps.push_back(step);
        } else if (version.type == Type::way) {
            follow_way(version, step, tenure, steps);
        } else {
            follow_relation(version, step, tenure, steps);
        }
    }
}

void Tracker::follow_way(const Object& way, Step step, Tenure tenure, std::vector<Step>& steps) {
    m_path.assign(way.nodes.size() + 2, 0);
    m_moves.clear();
    for (uint32_t position = 1; position <= way.nodes.size(); ++position) {
        const auto track = track_of(way.nodes[position - 1]);
        const NodeVersion* current = nullptr;
        for (const NodeVersion& node : track) {
            note_news(node.commit, node.time);
            if (node.time <= tenure.start) {
                current = &node;
            } else if (node.time < tenure.end && (&node == &track.back() || (&node + 1)->time != node.time)) {
                m_moves.push_back({node.time, position, &node});
            }
        }
        if (current != nullptr) {
            m_path[position] = visit(current->location);
            step.time = std::max(step.time, current->time);
        }
    }
    EdgeSums sums;
    for (size_t i = 1; i < m_path.size(); ++i) {
        sums.add(m_path[i - 1], m_path[i], 1);
    }
    const uint64_t centre = step.course;
    const uint64_t kind = 2 * static_cast<uint64_t>(mapped_kind(way)) + 1;
    const auto record = [&] {
        step.course = sums.directed != 0 ? sums.directed * kind : centre;
        step.edges = sums.undirected;
        steps.push_back(step);
    };
    record();

    std::ranges::sort(m_moves, {}, [](const Move& move) { return uint64_t{move.time} << 32U | move.position; });
    for (auto move = m_moves.begin(); move != m_moves.end(); record()) {
        step.time = move->time;
        step.changeset = move->node->changeset;
        step.uid = move->node->uid;
        for (; move != m_moves.end() && move->time == step.time; ++move) {
            uint64_t* point = &m_path[move->position];
            sums.add(point[-1], *point, -1);
            sums.add(*point, point[1], -1);
            *point = visit(move->node->location);
            sums.add(point[-1], *point, 1);
            sums.add(*point, point[1], 1);
        }
    }
}

const std::vector<Step>& Tracker::steps_of(ObjectId member) {
    const auto [entry, is_new] = m_members[member.type].try_emplace(member.id);
    std::vector<Step>& steps = entry->second;
    if (is_new && member.type == Type::way) {
        follow(
            versions_up_to(m_reader->versions(member), {m_bounds.commit}),
            [](const Object& way) { return way.state != State::deleted; }, steps);
    } else if (is_new) {
        for (const NodeVersion& node : track_of(member.id)) {
            note_news(node.commit, node.time);
            if (!steps.empty() && steps.back().time == node.time) {
                steps.pop_back();
            }
            steps.push_back({node.time, node.changeset, node.uid, 0, true, visit(node.location)});
        }
    }
    return steps;
}

void Tracker::follow_relation(const Object& relation, Step step, Tenure tenure, std::vector<Step>& steps) {
    static constexpr Step missing;
    std::vector<const Step*> members;
    std::vector<std::tuple<uint32_t, Type, size_t, const Step*>> edits;
    for (const Member& member : relation.members) {
        if (member.type == Type::relation) {
            continue;
        }
        const std::vector<Step>& own = steps_of({member.type, member.id});
        auto next = std::ranges::upper_bound(own, tenure.start, {}, &Step::time);
        members.push_back(next == own.begin() ? &missing : &next[-1]);
        step.time = std::max(step.time, members.back()->time);
        for (; next != own.end() && next->time < tenure.end; ++next) {
            edits.emplace_back(next->time, member.type, members.size() - 1, &*next);
        }
    }
    const uint64_t centre = step.course;
    const bool is_area = mapped_kind(relation) == Kind::polygon;
    const auto record = [&] {
        uint64_t in_order = 0;
        uint64_t edges = 0;
        for (const Step* member : members) {
            in_order = member->course != 0 ? in_order * 0x9e3779b97f4a7c15 + member->course : in_order;
            edges += member->edges;
        }
        if (is_area && edges != 0) {
            step.course = edges; // an area is the same whatever the order of its ways
        } else {
            step.course = in_order != 0 ? in_order : centre;
        }
        steps.push_back(step);
    };
    record();

    std::ranges::sort(edits);
    for (auto edit = edits.begin(); edit != edits.end(); record()) {
        const Step& first = *std::get<const Step*>(*edit);
        step.time = first.time;
        step.changeset = first.changeset;
        step.uid = first.uid;
        for (; edit != edits.end() && std::get<0>(*edit) == step.time; ++edit) {
            members[std::get<2>(*edit)] = std::get<const Step*>(*edit);
        }
    }
}

} // namespace osmdex
