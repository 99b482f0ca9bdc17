#include "places/changed_places.hpp"

#include "base/stop.hpp"
#include "osm/place_roles.hpp"
#include "places/addressing.hpp"
#include "places/place_document.hpp"
#include <set>

namespace osmdex {
namespace {

/// The places of a store as of one commit.
class PlacesAt {
public:
    PlacesAt(const Snapshot& snapshot, const Selection& selection, uint32_t commit)
        : m_source{snapshot,
                   selection,
                   {commit},
                   nullptr,
                   [&](const PlaceSet& set, std::span<const Box> boxes) { return set.find(snapshot, boxes); },
                   [&](ObjectId house) {
                       return house.type == Type::relation ? find_super_relations(snapshot, {&house, 1})
                                                           : find_parents(snapshot, {&house, 1}, Type::relation);
                   }} {}

    PlaceReader& reader() { return m_reader; }
    LandmarkPtr landmark(ObjectId object) { return m_gazetteer.landmark(object, m_reader); }
    Gazetteer::Landmarks nodes_in(std::span<const Box> boxes) {
        return m_gazetteer.find(PlaceSet::nodes(), boxes, m_reader);
    }
    std::shared_ptr<const Gazetteer::Landmarks> around(Location point) { return m_gazetteer.around(point, m_reader); }

    std::vector<AddressedPlace> addressed(std::vector<Place> places) {
        std::vector<AddressedPlace> result;
        for (Place& place : places) {
            if (auto one = with_address(std::move(place), m_gazetteer, m_reader)) {
                result.push_back(std::move(*one));
            }
        }
        return result;
    }

    /// Nothing if it has no pieces.
    std::optional<Place> line(const LineId& id) {
        const LandmarkPtr within = id.within ? landmark(*id.within) : nullptr;
        if (id.within && !within) {
            return std::nullopt;
        }
        std::vector<Place> pieces;
        for (const ObjectId way :
             m_source.find(PlaceSet::lines_named(id.name), within ? within->boxes : std::vector{id.cell_box()})) {
            if (const Object* found = m_reader.find(way); found != nullptr && line_name(*found) == id.name) {
                for (AddressedPlace& piece : addressed(m_reader.places_of(*found))) {
                    if (piece.line && piece.line->hash == id.hash) {
                        pieces.push_back(std::move(piece.place));
                    }
                }
            }
        }
        return pieces.empty() ? std::nullopt : std::optional(join_pieces(std::move(pieces)));
    }

private:
    PlaceSource m_source;
    PlaceReader m_reader{m_source};
    Gazetteer m_gazetteer;
};

/// Collects the documents that may be wrong in the index, and sends each as it is in the end.
class StaleDocuments {
public:
    StaleDocuments(PlacesAt& last, const PlaceSink& sink) : m_last(last), m_sink(sink) {}

    void add(const AddressedPlace& stale) {
        if (stale.line) {
            m_lines.insert(*stale.line);
        } else {
            m_ids[stale.place.object].insert(stale.place.document_id());
        }
        if (m_ids.size() + m_lines.size() >= memory_budget().objects_per_span() / 4) {
            send();
        }
    }

    void send() {
        for (auto& [object, ids] : std::exchange(m_ids, {})) {
            for (const AddressedPlace& one : m_last.addressed(m_last.reader().places_of(object))) {
                if (!one.line && ids.erase(one.place.document_id()) > 0) {
                    send(one.place.document_id(), one.place);
                }
            }
            std::ranges::for_each(ids, [&](const std::string& id) { send(id, std::nullopt); });
        }
        for (const LineId& line : std::exchange(m_lines, {})) {
            send(line.document_id(), m_last.line(line));
        }
    }

private:
    void send(const std::string& id, const std::optional<Place>& place) const {
        throw_if_stopped();
        Text document;
        if (place) {
            write_place(*place, Terms::include, document);
        }
        m_sink(id, document.view());
    }

    PlacesAt& m_last;
    const PlaceSink& m_sink;
    std::map<ObjectId, std::set<std::string>> m_ids;
    std::set<LineId> m_lines;
};

/// Finds the places that differ between two commits. A place depends on its own object, on a few that are tied to that,
/// and on the landmarks around its point.
class PlaceComparison {
public:
    PlaceComparison(const Snapshot& snapshot, PlacesAt& before, PlacesAt& after, StaleDocuments& stale)
        : m_snapshot(snapshot), m_states{&before, &after}, m_stale(stale) {}

    void run(std::span<const ObjectId> touched, std::span<const ObjectId> affected) {
        std::vector<ObjectId> objects(std::from_range, affected);
        objects.append_range(users_of_tags(touched));
        sort_unique(objects);
        for (const ObjectId object : objects) {
            note_dependents(object);
        }
        sort_unique(m_tied);
        objects.append_range(m_tied);
        sort_unique(objects);
        for (const ObjectId object : objects) {
            compare(object, [&](const Place&) { return std::ranges::binary_search(m_tied, object); });
        }
        compare_in_changed_boxes();
    }

private:
    /// Interpolation lines and boundaries read the tags of their nodes, and not only where those are.
    std::vector<ObjectId> users_of_tags(std::span<const ObjectId> touched) const {
        std::vector<ObjectId> numbered;
        std::vector<ObjectId> named;
        for (const ObjectId object : touched) {
            for (PlacesAt* state : m_states) {
                const Object* node = object.type == Type::node ? state->reader().find(object) : nullptr;
                if (node != nullptr && node->tag("addr:housenumber")) {
                    numbered.push_back(object);
                }
                if (node != nullptr && is_landmark(*node)) {
                    named.push_back(object);
                }
            }
        }
        std::vector<ObjectId> users = find_parents(m_snapshot, numbered, Type::way);
        users.append_range(find_parents(m_snapshot, named, Type::relation));
        return users;
    }

    void note_dependents(ObjectId object) {
        bool was_or_is_landmark = false;
        for (PlacesAt* state : m_states) {
            const Object* found = state->reader().find(object);
            was_or_is_landmark = was_or_is_landmark || (found != nullptr && is_landmark(*found));
            for (const Member& member :
                 found != nullptr && is_street_relation(*found) ? found->members : std::span<const Member>()) {
                m_tied.push_back({member.type, member.id});
            }
        }
        if (!was_or_is_landmark) {
            return;
        }
        const std::array both{m_states[0]->landmark(object), m_states[1]->landmark(object)};
        m_tied.push_back(object);
        for (size_t i = 0; i < both.size(); ++i) {
            if (both.at(i)) {
                note_same_places(*both.at(i), *m_states.at(i));
            }
        }
        if (both[0] && both[1] && both[0]->facts == both[1]->facts &&
            both[0]->outline.has_value() == both[1]->outline.has_value()) {
            if (both[0]->outline) {
                note_changed(both[0]->outline->differences(*both[1]->outline), true);
            }
            return;
        }
        for (const LandmarkPtr& landmark : both) {
            if (landmark) {
                note_changed(landmark->boxes, !landmark->is_node());
            }
        }
    }

    /// A node and its outline are one place, so a change to either concerns the other.
    void note_same_places(const Landmark& landmark, PlacesAt& state) {
        if (landmark.facts.centre) {
            m_tied.push_back({Type::node, *landmark.facts.centre});
        } else if (landmark.is_node()) {
            const auto near = state.around(landmark.facts.point);
            for (const LandmarkPtr& area : *near) {
                if (area->is_outline_of(landmark)) {
                    m_tied.push_back(area->object);
                }
            }
        } else if (landmark.is_local_area()) {
            for (const LandmarkPtr& node : state.nodes_in(landmark.boxes)) {
                if (landmark.is_outline_of(*node)) {
                    m_tied.push_back(node->object);
                }
            }
        }
    }

    void note_changed(const std::vector<Box>& boxes, bool is_border) {
        m_changed.append_range(boxes);
        // A node that is now on the other side of a border reaches other places.
        for (const LandmarkPtr& node : is_border ? m_states[1]->nodes_in(boxes) : Gazetteer::Landmarks()) {
            if (std::ranges::any_of(boxes, [&](const Box& box) { return box.contains(node->facts.point); })) {
                m_changed.append_range(node->boxes);
            }
        }
    }

    // A square of one degree at a time, so that the list of objects stays short.
    void compare_in_changed_boxes() {
        std::map<Location, std::vector<Box>> by_square;
        constexpr int64_t side = Location::per_degree;
        constexpr size_t most_boxes_in_square = 200; // each place is tested against each
        const auto square_of = [](int32_t value) {
            return (int64_t{value} + Location::max_x) / side * side - Location::max_x;
        };
        for (const Box& box : m_changed) {
            for (int64_t x = square_of(box.min.x); x <= box.max.x; x += side) {
                for (int64_t y = square_of(box.min.y); y <= box.max.y; y += side) {
                    const Location corner{static_cast<int32_t>(x), static_cast<int32_t>(y)};
                    const Box part{{std::max(box.min.x, corner.x), std::max(box.min.y, corner.y)},
                                   {static_cast<int32_t>(std::min<int64_t>(box.max.x, x + side - 1)),
                                    static_cast<int32_t>(std::min<int64_t>(box.max.y, y + side - 1))}};
                    std::vector<Box>& boxes = by_square[corner];
                    if (std::ranges::none_of(
                            boxes, [&](const Box& one) { return one.contains(part.min) && one.contains(part.max); })) {
                        boxes.push_back(part);
                    }
                    if (boxes.size() > most_boxes_in_square) {
                        Box all;
                        std::ranges::for_each(boxes, [&](const Box& one) { all.extend(one); });
                        boxes = {all};
                    }
                }
            }
        }
        // Large relations are candidates in every square, and have their points in one.
        std::map<ObjectId, Location> relation_points;
        for (const auto& [corner, boxes] : by_square) {
            const auto is_changed = [&](Location point) {
                return std::ranges::any_of(boxes, [&](const Box& box) { return box.contains(point); });
            };
            for (const ObjectId object : find_entities(m_snapshot, boxes)) {
                if (const auto known = relation_points.find(object);
                    known == relation_points.end() || is_changed(known->second)) {
                    compare(object, [&](const Place& place) {
                        if (object.type == Type::relation) {
                            relation_points[object] = place.points[0];
                        }
                        return is_changed(place.points[0]);
                    });
                }
            }
        }
    }

    /// Addresses are looked up only if the object's own facts differ, or `may_have_new_address` says so.
    template <typename Test>
    void compare(ObjectId object, Test may_have_new_address) {
        throw_if_stopped();
        std::vector<Place> own_before = m_states[0]->reader().places_of(object);
        std::vector<Place> own_after = m_states[1]->reader().places_of(object);
        if (own_before == own_after && std::ranges::none_of(own_after, may_have_new_address)) {
            return;
        }
        const auto before = m_states[0]->addressed(std::move(own_before));
        const auto after = m_states[1]->addressed(std::move(own_after));
        for (size_t i = 0; i < std::max(before.size(), after.size()); ++i) {
            if (i >= std::min(before.size(), after.size()) || before[i] != after[i]) {
                for (const auto* places : {&before, &after}) {
                    if (i < places->size()) {
                        m_stale.add((*places)[i]);
                    }
                }
            }
        }
    }

    const Snapshot& m_snapshot;
    std::array<PlacesAt*, 2> m_states;
    StaleDocuments& m_stale;
    std::vector<ObjectId> m_tied; ///< objects whose places depend on one that has changed
    std::vector<Box> m_changed;   ///< where addresses may have changed
};

} // namespace

void encode_changed_places(const Snapshot& snapshot, const CommitSpan& span, bool all_unsure,
                           std::span<const ObjectId> affected, const Selection& selection, const PlaceSink& sink) {
    PlacesAt last(snapshot, selection, span.last);
    StaleDocuments stale(last, sink);
    auto before = std::make_unique<PlacesAt>(snapshot, selection, span.after);
    if (!all_unsure) {
        PlaceComparison(snapshot, *before, last, stale).run(span.touched, affected);
    }
    for (uint32_t commit = span.after + 1; all_unsure && commit <= span.last; ++commit) {
        CommitSpan step{commit - 1, commit, Commit::read(snapshot, commit).value().touched};
        sort_unique(step.touched);
        auto after = std::make_unique<PlacesAt>(snapshot, selection, commit);
        PlaceComparison(snapshot, *before, *after, stale).run(step.touched, affected_by(snapshot, step, false));
        before = std::move(after);
    }
    stale.send();
}

} // namespace osmdex
