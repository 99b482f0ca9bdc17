#include "geometry/shape_builder.hpp"

#include "base/log.hpp"
#include "geometry/antimeridian.hpp"
#include "geometry/area_rule.hpp"
#include "geometry/assemble.hpp"

#include "geometry/join_lines.hpp"
#include <ranges>
#include <unordered_set>

namespace osmdex {

const Shape& ShapeBuilder::build(const Object& object, Members& members) {
    const Kind kind = mapped_kind(object);
    m_shape.reset(kind);
    if (object.type == Type::node) {
        add_point(object.location);
        return m_shape;
    }
    m_nodes_seen = 0;
    if (object.type == Type::way) {
        add_way(object, kind, members);
    } else if (kind == Kind::polygon) {
        add_area_relation(object, members);
    }
    if (m_routes == Routes::whole && is_route(object)) {
        add_route(object, members);
    } else if (object.type == Type::relation && m_shape.empty()) {
        add_members(object, members);
    }
    if (m_nodes_seen > most_nodes_in_shape) {
        log::warning("{} gets no shape, as its ways have more than the limit of {} nodes",
                     to_string(object.object_id()), most_nodes_in_shape);
        m_shape.reset(kind);
        m_shape.mark(Issue::incomplete);
    }
    if (m_shape.empty() && (object.location.known() || object.members.empty())) {
        add_point(object.location);
        m_shape.mark(Issue::incomplete);
    }
    return m_shape;
}

void ShapeBuilder::add_point(Location location) {
    if (location.known()) {
        m_shape.add(Part::point, {&location, 1});
    } else {
        m_shape.mark(Issue::incomplete);
    }
}

bool ShapeBuilder::locate(const Object& way, Members& members) {
    m_runs.clear();
    m_located.clear();
    if ((m_nodes_seen += way.nodes.size()) > most_nodes_in_shape) {
        return false;
    }
    m_located.reserve(way.nodes.size());
    size_t run_start = 0;
    const auto end_run = [&] {
        if (m_located.size() > run_start) {
            m_runs.push_back(Points(m_located).subspan(run_start));
        }
        run_start = m_located.size();
    };
    bool complete = !way.nodes.empty();
    m_has_twins = false;
    for (size_t i = 0; i < way.nodes.size(); ++i) {
        const Location location = members.node(way.nodes[i]);
        if (!location.known()) {
            complete = false;
            end_run();
        } else if (m_located.size() == run_start || m_located.back() != location) {
            m_located.push_back(location);
        } else {
            m_has_twins = m_has_twins || way.nodes[i] != way.nodes[i - 1];
        }
    }
    end_run();
    m_shape.mark(complete ? Issue::none : Issue::incomplete);
    return complete;
}

void ShapeBuilder::add_way(const Object& way, Kind kind, Members& members) {
    if (locate(way, members) && kind == Kind::polygon) {
        m_shape.mark(m_has_twins ? Issue::repaired : Issue::none);
        if (m_located.size() == 1) {
            add_point(m_located[0]);
            m_shape.mark(Issue::outline);
        } else if (!crosses_antimeridian(m_located) && is_simple_ring(m_located)) {
            m_shape.add(Part::shell, m_located);
        } else {
            assemble_area({{m_located}}, Boundary::complete, m_shape);
        }
        return;
    }
    // Missing nodes split the way into runs. A run of one node becomes a point only if no run is long enough for a
    // line.
    const bool has_line = std::ranges::any_of(m_runs, [](Points run) { return run.size() > 1; });
    for (const Points run : m_runs) {
        if (run.size() > 1 || !has_line) {
            add_line(run, m_shape);
        }
    }
}

void ShapeBuilder::add_area_relation(const Object& relation, Members& members) {
    std::vector<Chain> chains;
    std::vector<Chain> repeats;
    std::unordered_set<Id> seen;
    std::vector<Id> ends;
    for (const Member& member : relation.members) {
        if (member.type != Type::way) {
            continue;
        }
        const Object* way = members.way(member.id);
        if (way == nullptr) {
            m_shape.mark(Issue::incomplete);
            continue;
        }
        locate(*way, members);
        m_shape.mark(m_has_twins ? Issue::repaired : Issue::none);
        if (!way->nodes.empty()) {
            ends.insert(ends.end(), {way->nodes.front(), way->nodes.back()});
        }
        auto& target = seen.insert(member.id).second ? chains : repeats;
        for (const Points run : m_runs) {
            if (run.size() > 1) {
                target.push_back({{run.begin(), run.end()}, member.role == "inner"});
            }
        }
    }
    if (m_nodes_seen > most_nodes_in_shape) {
        return;
    }
    // Ways are joined where their ends have the same location. In correct data they share the node too, so the ids of
    // the end nodes come in pairs. If they do not, the shape counts as repaired.
    std::ranges::sort(ends);
    for (size_t i = 0; i < ends.size(); i += 2) {
        m_shape.mark(ends[i] != ends[i + 1] ? Issue::repaired : Issue::none);
    }
    const Boundary boundary = m_shape.issue == Issue::incomplete ? Boundary::has_gaps : Boundary::complete;
    if (!repeats.empty()) {
        // A way that is listed twice is a mistake, unless it lies between two rings and both need it to close.
        auto with_repeats = chains;
        std::ranges::move(repeats, std::back_inserter(with_repeats));
        if (!join_rings(chains).open.empty() && join_rings(with_repeats).open.empty()) {
            chains = std::move(with_repeats);
        } else {
            m_shape.mark(Issue::repaired);
        }
    }
    assemble_area(std::move(chains), boundary, m_shape);
}

// Each route counts once, which also ends a cycle. What two routes share, as the two directions of a bus line do, is
// taken from the first.
void ShapeBuilder::add_route(const Object& route, Members& members) {
    std::set<ObjectId> taken{route.object_id()};
    for (std::vector waiting{&route}; !waiting.empty() && m_nodes_seen <= most_nodes_in_shape;) {
        const Object& next = *waiting.back();
        waiting.pop_back();
        add_members(next, members, taken);
        if (&next == &route && !std::ranges::contains(route.members, Type::relation, &Member::type)) {
            break;
        }
        for (const Member& member : next.members | std::views::reverse) {
            if (taken.insert({member.type, member.id}).second && member.type == Type::relation) {
                const Object* inner = members.relation(member.id);
                if (inner == nullptr) {
                    m_shape.mark(Issue::incomplete);
                } else if (is_route(*inner)) {
                    waiting.push_back(inner);
                }
            }
        }
    }
    join_lines(m_shape);
}

void ShapeBuilder::add_members(const Object& relation, Members& members, const std::set<ObjectId>& taken) {
    for (const Member& member : relation.members) {
        if (taken.contains({member.type, member.id})) {
            continue;
        }
        if (member.type == Type::node) {
            add_point(members.node(member.id));
        } else if (member.type == Type::way) {
            if (const Object* way = members.way(member.id)) {
                add_way(*way, mapped_kind(*way), members);
            } else {
                m_shape.mark(Issue::incomplete);
            }
        }
    }
}

} // namespace osmdex
