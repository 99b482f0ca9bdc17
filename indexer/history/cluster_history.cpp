#include "indexer/history/cluster_history.hpp"

#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "indexer/client/catalog.hpp"
#include "indexer/history/history_documents.hpp"
#include "indexer/queries/clauses.hpp"
#include "osm/object_buffer.hpp"

namespace osmdex {
namespace {

/// How many of an entity's shapes are in memory at once. A border can have thousands, each of them large.
constexpr size_t shapes_held = 16;

/// An entity's shapes, keyed by the time of their steps.
using Shapes = std::map<uint32_t, Timeline::Built>;

ObjectId entity_of(const JsonView& document) {
    return {parse_type(text_of(document["type"])).value(), document["id"].GetInt64()};
}

void fetch_shapes(Cluster& cluster, const std::string& index, const Json& ids,
                  const std::function<Shapes&(ObjectId)>& shapes_of) {
    const Json body = {{"query", {{"ids", {{"values", ids}}}}},
                       {"size", ids.size()},
                       {"_source", {"type", "id", "validFrom", "shape", "shapeIssue", "after.*"}}};
    const SearchReply reply(cluster, index, body);
    DocumentReader reader;
    for (const JsonView& hit : reply.hits()) {
        const JsonView& document = hit["_source"];
        const JsonView* after = member_of(document, "after");
        if (after == nullptr) { // an update since the timeline was read has left this state without a shape
            continue;
        }
        Shape shape = reader.read(entity_of(document), document).shape;
        shape.kind = *std::ranges::find(all_kinds, text_of((*after)["kind"]), [](Kind kind) { return name_of(kind); });
        shapes_of(entity_of(document))[parse_time(text_of(document["validFrom"])).value()] = {
            std::move(shape),
            Measures{(*after)["length"].GetDouble(), (*after)["perimeter"].GetDouble(), (*after)["area"].GetDouble()}};
    }
}

/// A timeline rebuilt from the documents of the history index. Shapes are fetched a few at a time, as they are needed.
class FetchedTimeline : public Timeline {
public:
    FetchedTimeline(std::shared_ptr<Cluster> cluster, std::string index)
        : m_cluster(std::move(cluster)), m_index(std::move(index)) {}

    Built build(const Step& step) const override {
        const Object& version = versions[step.version];
        if (version.type == Type::node) {
            Built built;
            built.shape.add(Part::point, {&version.location, 1});
            return built;
        }
        if (!shapes.contains(step.time)) {
            Json ids = Json::array();
            for (auto next = std::ranges::lower_bound(seen, &step); next != seen.end() && ids.size() < shapes_held;
                 ++next) {
                ids.push_back(history_document_id(version.object_id(), (*next)->time));
            }
            shapes.clear();
            fetch_shapes(*m_cluster, m_index, ids, [&](ObjectId) -> Shapes& { return shapes; });
        }
        if (!shapes.contains(step.time)) {
            fail<Outage>("the history of {} changed while it was read; run the query again",
                         to_string(version.object_id()));
        }
        return shapes.at(step.time);
    }

    void add(const Object& read, const JsonView& document, const Scope& scope) {
        const auto time = static_cast<uint32_t>(parse_time(text_of(document["validFrom"])).value());
        if (document.HasMember("visible") || steps.empty()) {
            Object& version = add_version(read, document);
            version.time = time > known_from ? time : version.timestamp;
        }
        const Object& version = versions.back();
        Step step{time, document["edit"]["changeset"].GetUint(), document["edit"]["uid"].GetUint(),
                  static_cast<uint32_t>(versions.size() - 1), version.visible() && scope.filter.may_match(version)};
        if (const JsonView* course = member_of(document, "course")) {
            const JsonView& sides = document["bounds"];
            const Box own{Location::from_degrees(sides["west"].GetDouble(), sides["south"].GetDouble()),
                          Location::from_degrees(sides["east"].GetDouble(), sides["north"].GetDouble())};
            // A state whose box misses one of the areas keeps `course` at 0. It then counts as absent, and its shape is
            // never fetched.
            if (std::ranges::all_of(scope.areas, [&](const Zone& area) { return area.box().intersects(own); })) {
                step.course = std::stoull(course->GetString(), nullptr, 16);
                box.extend(own.min);
                box.extend(own.max);
            }
        }
        steps.push_back(step);
    }

    std::vector<const Step*> seen; ///< the steps whose shapes the query may need
    mutable Shapes shapes;

private:
    Object& add_version(const Object& read, const JsonView& document) {
        Object& version = m_buffer.add(read);
        version.state = document["visible"].GetBool() ? State::visible : State::deleted;
        const JsonView& pairs = document["tagPairs"];
        const auto tags = m_buffer.allocate<Tag>(pairs.Size());
        std::transform(pairs.Begin(), pairs.End(), tags.begin(), [&](const JsonView& pair) {
            return Tag{m_buffer.copy(text_of(pair[0])), m_buffer.copy(text_of(pair[1]))};
        });
        version.tags = tags;
        if (const JsonView* list = member_of(document, "nodes")) {
            const auto nodes = m_buffer.allocate<Id>(list->Size());
            std::transform(list->Begin(), list->End(), nodes.begin(), [](const JsonView& id) { return id.GetInt64(); });
            version.nodes = nodes;
        }
        if (const JsonView* list = member_of(document, "members")) {
            const auto members = m_buffer.allocate<Member>(list->Size());
            std::transform(list->Begin(), list->End(), members.begin(), [&](const JsonView& member) {
                return Member{parse_type(text_of(member["type"])).value(), member["ref"].GetInt64(),
                              m_buffer.copy(text_of(member["role"]))};
            });
            version.members = members;
        }
        versions = m_buffer.objects;
        return version;
    }

    std::shared_ptr<Cluster> m_cluster;
    std::string m_index;
    ObjectBuffer m_buffer;
};

/// Reads some entities: first all their states without shapes, then the first shapes that are needed.
std::map<ObjectId, std::shared_ptr<FetchedTimeline>> fetch_timelines(const std::shared_ptr<Cluster>& cluster,
                                                                     const std::string& index, const Json& entities,
                                                                     const Scope& scope, Coverage coverage) {
    std::map<ObjectId, std::shared_ptr<FetchedTimeline>> timelines;
    DocumentReader reader;
    const Json outline = {{"query", clause::term("entity", entities)},
                          {"sort", {"entity", "validFrom"}},
                          {"_source", {{"excludes", {"shape", "before", "after"}}}}};
    scroll_hits(*cluster, index, outline, [&](const JsonView& hit) {
        const JsonView& document = hit["_source"];
        Feature& feature = reader.read(entity_of(document), document);
        feature.object.location = feature.object.type == Type::node ? feature.centroid : Location{};
        auto& timeline = timelines[feature.object.object_id()];
        timeline = timeline ? timeline : std::make_shared<FetchedTimeline>(cluster, index);
        timeline->known_from = coverage.from;
        timeline->add(feature.object, document, scope);
        return true;
    });

    Json wanted = Json::array();
    const auto fetch_wanted = [&] {
        fetch_shapes(*cluster, index, std::exchange(wanted, Json::array()),
                     [&](ObjectId entity) -> Shapes& { return timelines.at(entity)->shapes; });
    };
    const Viewer viewer(scope, coverage);
    for (const auto& [entity, timeline] : timelines) {
        timeline->seen = entity.type == Type::node ? std::vector<const Step*>() : viewer.steps_seen(*timeline);
        for (size_t i = 0; i < std::min(timeline->seen.size(), shapes_held); ++i) {
            wanted.push_back(history_document_id(entity, timeline->seen[i]->time));
            if (wanted.size() == hits_per_page) {
                fetch_wanted();
            }
        }
    }
    if (!wanted.empty()) {
        fetch_wanted();
    }
    return timelines;
}

} // namespace

ClusterHistory::ClusterHistory(ClusterOptions cluster, const IndexNames& names)
    : m_cluster(std::make_shared<Cluster>(std::move(cluster))), m_only(clause::everything()) {
    const auto entries = list_indices(*m_cluster, names);
    const auto own = std::ranges::find_if(entries, [&](const IndexEntry& entry) {
        return entry.aliases.contains(names.alias(history_suffix)) && entry.meta.contains("coverage");
    });
    if (own == entries.end()) {
        fail("there is no index \"{}\" at {}; name a file or --store, check --index, or make it with `osmdex import "
             "--history`",
             names.alias(history_suffix), m_cluster->name());
    }
    m_index = own->name;
    m_coverage = {own->meta["coverage"]["from"], own->meta["coverage"]["until"]};
    // Updates record in an index's `_meta` how current its data is. Release 0.1 did so in only one index of a load, and
    // not in the history index, so without a record there the load's other indices are consulted.
    const bool is_stamped = json_at(own->meta, "/osmdex/commit").is_number();
    for (const IndexEntry& entry : entries) {
        const Json& stamped = json_at(entry.meta, "/osmdex/data_time");
        if (stamped.is_number() && (is_stamped ? entry.name == own->name : entry.load == own->load)) {
            m_coverage.until = std::max(m_coverage.until, stamped.get<Time>());
        }
    }
}

ClusterHistory::Pager::Pager(const ClusterHistory& history, const Json& query, Json sources, Json inner)
    : m_history(history), m_body{{"query", query}, {"size", 0}, {"track_total_hits", false}} {
    m_body["aggs"]["page"]["composite"]["sources"] = std::move(sources);
    if (!inner.is_null()) {
        m_body["aggs"]["page"]["aggs"] = std::move(inner);
    }
}

std::span<const JsonView> ClusterHistory::Pager::next(size_t size) {
    if (m_ended) {
        return {};
    }
    Json& composite = m_body["aggs"]["page"]["composite"];
    composite["size"] = size;
    const JsonView& page =
        m_reply.emplace(*m_history.m_cluster, m_history.m_index, m_body).root()["aggregations"]["page"];
    const JsonView& buckets = page["buckets"];
    m_ended = buckets.Size() < size;
    if (!m_ended) {
        composite["after"] = Json::parse(dump(page["after_key"]));
    }
    return {buckets.Begin(), buckets.End()};
}

void ClusterHistory::scan(const Scope& scope, const NewPartition& new_partition) const {
    struct Job {
        Json entities;
        std::optional<Partition> partition;
    };
    const Deadline deadline(scope);
    const Json candidates = clause::all_of({HistoryClauses(scope).candidates, m_only});
    for (const Type type : all_types) {
        Pager pager(*this, clause::all_of({candidates, clause::term("type", name_of(type))}),
                    Json::array({field_source("entity", "entity")}));
        const auto read = [&](Job& job) {
            deadline.check();
            job.entities = Json::array();
            for (const JsonView& bucket : pager.next(PerType<size_t>{{1000, 400, 20}}[type])) {
                job.entities.push_back(bucket["key"]["entity"].GetInt64());
            }
            return !job.entities.empty();
        };
        const auto work = [&](Job& job) {
            job.partition = new_partition();
            for (const auto& [entity, timeline] :
                 fetch_timelines(m_cluster, m_index, job.entities, scope, m_coverage)) {
                job.partition->add(timeline);
            }
        };
        if (scope.filter.allows(type)) {
            run_pipeline<Job>(read, work, [](Job& job) { std::exchange(job.partition, std::nullopt)->finish(); });
        }
    }
}

} // namespace osmdex
