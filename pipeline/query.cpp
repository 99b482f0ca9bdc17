#include "pipeline/query.hpp"

#include "base/error.hpp"
#include "base/log.hpp"

namespace osmdex {

QueryResult run_query(QueryJob job, const TextSink& sink) {
    if (std::isfinite(job.question.radius) && !job.question.near) {
        fail<UsageError>("--radius needs --near");
    }
    if (!job.counts) {
        const bool writes_shapes = job.format == HitFormat::geojson || job.format == HitFormat::html;
        job.question.fields_read =
            writes_shapes ? std::vector{"tags", "shape"} : std::vector{"tags", "centroid", "lengthKm", "areaKm2"};
    }
    Cluster cluster(job.cluster.reading_options());
    Query query(cluster, job.cluster.all_names(), job.question);

    QueryResult result;
    if (job.explains) {
        log::info("POST /{}/_search{}", query.target(),
                  query.is_exact() ? ""
                                   : "; it may find too much, as osmdex applies the rest of the query to the hits");
        sink((job.counts ? query.count_request() : query.request()).dump(2) + "\n");
    } else if (job.counts) {
        sink(fmt::format("{}\n", query.count()));
    } else {
        const auto writer = HitWriter::make(
            {job.format, job.title.empty() ? "Everything" : job.title, job.question.near.has_value(), sink});
        result.truncated = query.run([&](const Feature& hit) {
            writer->add(hit);
            ++result.hits;
        });
        writer->finish(result.truncated);
    }
    return result;
}

} // namespace osmdex
