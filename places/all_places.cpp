#include "places/all_places.hpp"

#include "base/algorithms.hpp"
#include "mapping/bulk_action.hpp"
#include "places/addressing.hpp"
#include "places/place_document.hpp"

namespace osmdex {
namespace {

/// Places that wait on disk, to come back in the order of a number that each has.
class PlaceQueue {
public:
    using Entries = std::vector<std::pair<int64_t, std::string>>;

    static void add_entry(int64_t key, const Place& place, Entries& entries) {
        Text json;
        write_place(place, Terms::omit, json);
        entries.emplace_back(key, json.str());
    }

    void take(Entries& entries) {
        for (const auto& [key, json] : std::exchange(entries, {})) {
            const auto size = static_cast<uint32_t>(json.size());
            const Link link{key,
                            static_cast<int64_t>(m_bytes.append({reinterpret_cast<const char*>(&size), sizeof(size)}))};
            m_bytes.append(json);
            m_sorter.add({&link, 1});
        }
    }

    /// Runs them through a pipeline (see run_pipeline). `work(state, places)` gets one at a time or, with `by_key`,
    /// all that have the same number, which it gets too.
    template <typename State, typename Work, typename Write, typename... Arguments>
    void scan(bool by_key, Work work, Write write, const Arguments&... arguments) {
        struct Slot {
            explicit Slot(const Arguments&... arguments) : state(arguments...) {}

            State state;
            std::span<const Link> links;
        };
        ScratchArray<Link> sorted;
        m_sorter.finish(Table::records,
                        [&](Table, std::string_view, std::string_view block) { sorted.append(unpack_links(block)); });
        std::span<const Link> left = sorted.map();
        const auto read = [&](Slot& slot) {
            size_t count = std::min<size_t>(left.size(), 512);
            while (by_key && count < left.size() && left[count].from == left[count - 1].from) {
                ++count;
            }
            slot.links = left.first(count);
            left = left.subspan(count);
            return count > 0;
        };
        const auto each = [&](Slot& slot) {
            std::vector<Place> places;
            for (size_t i = 0; i < slot.links.size(); ++i) {
                places.push_back(place_at(slot.links[i].to));
                if (!by_key || i + 1 == slot.links.size() || slot.links[i + 1].from != slot.links[i].from) {
                    work(slot.state, slot.links[i].from, std::exchange(places, {}));
                }
            }
        };
        run_pipeline<Slot>(read, each, [&](Slot& slot) { write(slot.state); }, arguments...);
    }

private:
    Place place_at(uint64_t offset) const {
        uint32_t size = 0;
        m_bytes.read(offset, reinterpret_cast<char*>(&size), sizeof(size));
        std::string json(size, '\0');
        m_bytes.read(offset + sizeof(size), json.data(), size);
        return read_place(json);
    }

    Scratch m_bytes;
    LinkSorter m_sorter;
};

/// It reads the objects in the order of their ids, gives addresses in the order of tiles, and then joins the lines.
class AllPlaces {
public:
    AllPlaces(PlaceSource source, const std::function<void(std::string_view)>& sink)
        : m_source(std::move(source)), m_sink(sink) {
        m_source.find = [this](const PlaceSet& set, std::span<const Box> boxes) {
            return set.find(m_landmarks, boxes);
        };
        m_source.street_relations = [this](ObjectId house) {
            std::vector<ObjectId> relations;
            for (const Link& link : std::ranges::equal_range(m_houses[house.type], house.id, {}, &Link::from)) {
                relations.push_back({Type::relation, link.to});
            }
            return relations;
        };
    }

    uint64_t run() {
        progress().begin("finding the places", m_source.data.total_versions());
        for (const Type type : all_types) {
            scan<Job>(
                m_source.data, type,
                [&](Job& job, std::span<const Object> objects) {
                    for_each_object(objects, [&](Versions versions) { read(job, versions.back()); });
                    progress().advance(objects.size());
                },
                [&](Job& job) { take_read(job); }, m_source);
        }
        sort_unique(m_landmarks);
        std::ranges::for_each(m_houses, [](std::vector<Link>& links) { sort_unique(links); });

        progress().begin("indexing the places");
        const auto send = [&](Job& job) {
            m_sink(job.actions.view());
            job.actions.clear();
            progress().advance(job.count);
            m_count += std::exchange(job.count, 0);
            m_pieces.take(job.entries);
        };
        m_unaddressed.scan<Job>(
            false, [&](Job& job, int64_t, std::vector<Place> one) { address(job, std::move(one[0])); }, send, m_source);
        m_pieces.scan<Job>(
            true,
            [&](Job& job, int64_t hash, std::vector<Place> pieces) {
                job.write(LineId{hash, {}, {}, {}}.document_id(), join_pieces(std::move(pieces)));
            },
            send, m_source);
        return m_count;
    }

private:
    struct Job {
        explicit Job(const PlaceSource& source) : reader(source) {}

        void write(std::string_view id, const Place& place) {
            write_place(place, Terms::include, actions << BulkAction<std::string_view>{id});
            actions << '\n';
            ++count;
        }

        PlaceReader reader;
        PlaceQueue::Entries entries;
        std::vector<Link> landmarks;
        PerType<std::vector<Link>> houses;
        Text actions;
        uint64_t count = 0;
    };

    static void read(Job& job, const Object& object) {
        if (!object.visible() || (object.type == Type::node && object.tags.empty())) {
            return;
        }
        job.reader.trim();
        for (const Place& place : job.reader.places_of(object)) {
            PlaceQueue::add_entry(Gazetteer::tile_of(place.points[0]), place, job.entries);
        }
        if (const LandmarkPtr landmark = job.reader.landmark_of(object); landmark && !landmark->boxes.empty()) {
            CellBox cells;
            cells.extend(landmark->facts.point);
            for (const Box& box : landmark->is_node() ? std::span<const Box>() : landmark->boxes) {
                cells.extend(box.min);
                cells.extend(box.max);
            }
            (landmark->is_node() ? PlaceSet::nodes() : PlaceSet::areas())
                .link(object.object_id(), cells, job.landmarks);
        }
        for (const Member& member : is_street_relation(object) ? object.members : std::span<const Member>()) {
            job.houses[member.type].push_back({member.id, object.id});
        }
    }

    void take_read(Job& job) {
        m_unaddressed.take(job.entries);
        m_landmarks.append_range(std::exchange(job.landmarks, {}));
        for (const Type type : all_types) {
            m_houses[type].append_range(std::exchange(job.houses[type], {}));
        }
    }

    void address(Job& job, Place place) {
        const auto addressed = with_address(std::move(place), m_gazetteer, job.reader);
        if (addressed && addressed->line) {
            PlaceQueue::add_entry(addressed->line->hash, addressed->place, job.entries);
        } else if (addressed) {
            job.write(addressed->place.document_id(), addressed->place);
        }
    }

    PlaceSource m_source;
    const std::function<void(std::string_view)>& m_sink;
    std::vector<Link> m_landmarks;
    PerType<std::vector<Link>> m_houses; ///< from the members of street relations to those
    Gazetteer m_gazetteer;
    PlaceQueue m_unaddressed;
    PlaceQueue m_pieces;
    uint64_t m_count = 0;
};

} // namespace

uint64_t encode_places(PlaceSource source, const std::function<void(std::string_view)>& sink) {
    return AllPlaces(std::move(source), sink).run();
}

} // namespace osmdex
