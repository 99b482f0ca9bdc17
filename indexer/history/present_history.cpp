#include "indexer/history/present_history.hpp"

#include "indexer/client/catalog.hpp"
#include "indexer/history/cluster_history.hpp"
#include "indexer/history/history_documents.hpp"
#include "indexer/queries/query.hpp"
#include "osm/object_buffer.hpp"

namespace osmdex {
namespace {

class DocumentTimeline : public Timeline {
public:
    DocumentTimeline(const Feature& hit, Time time) : m_built{hit.shape, hit.measures} {
        m_buffer.add(hit.object);
        versions = m_buffer.objects;
        steps = {{.time = hit.object.time,
                  .changeset = hit.object.changeset,
                  .uid = hit.object.uid,
                  .matches = true,
                  .course = 1}};
        box = bounds(hit.shape.points);
        known_from = time;
        has_passed_filter = true;
    }

    Built build(const Step& /*step*/) const override { return m_built; }

private:
    ObjectBuffer m_buffer{256};
    Built m_built;
};

class PresentHistory : public History {
public:
    PresentHistory(ClusterOptions cluster, IndexNames names, Time time)
        : m_cluster(std::move(cluster)), m_names(std::move(names)), m_time(time) {}

    Coverage coverage() const override { return {std::max<Time>(m_time, 1), m_time}; }

    void scan(const Scope& scope, const NewPartition& new_partition) const override {
        constexpr int timelines_per_partition = 1000;
        const Deadline deadline(scope);
        Cluster cluster(m_cluster);
        for (const Type type : all_types) {
            if (!scope.filter.allows(type)) {
                continue;
            }
            Partition partition = new_partition();
            int added = 0;
            Query(cluster, {m_names}, question_for(scope, type)).run([&](const Feature& hit) {
                deadline.check();
                if (!hit.shape.empty() && is_entity({&hit.object, 1})) {
                    partition.add(std::make_shared<DocumentTimeline>(hit, coverage().from));
                    if (++added % timelines_per_partition == 0) {
                        std::exchange(partition, new_partition()).finish();
                    }
                }
            });
            partition.finish();
        }
    }

private:
    static Question question_for(const Scope& scope, Type type) {
        Question question{.filter = scope.filter & Filter(fmt::format("type:{}", name_of(type))),
                          .sort = SortOrder{"@id"},
                          .fields_read = {"shape"}};
        for (const std::vector<Box>& boxes : scope.confines()) {
            Box all;
            std::ranges::for_each(boxes, [&](const Box& box) { all.extend(box); });
            Shape shape;
            add_box(all, shape);
            question.intersects.emplace_back(shape);
        }
        return question;
    }

    ClusterOptions m_cluster;
    IndexNames m_names;
    Time m_time;
};

} // namespace

std::shared_ptr<const History> open_cluster_history(const ClusterOptions& cluster, const IndexNames& names) {
    Cluster connection(cluster);
    std::optional<Time> time;
    for (const IndexEntry& entry : list_indices(connection, names)) {
        if (entry.aliases.contains(names.alias(history_suffix))) {
            return std::make_shared<ClusterHistory>(cluster, names);
        }
        if (const Json& stamped = json_at(entry.meta, "/osmdex/data_time"); entry.aliases.contains(names.name())) {
            time = std::max(time.value_or(0), stamped.is_number() ? stamped.get<Time>() : 0);
        }
    }
    if (!time) {
        fail("there is no index \"{}\" at {}; name a file or --store, check --index, or make it with `osmdex import`, "
             "with --history for the past",
             names.name(), connection.name());
    }
    return std::make_shared<PresentHistory>(cluster, names, *time);
}

} // namespace osmdex
