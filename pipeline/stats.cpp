#include "pipeline/stats.hpp"

#include "base/log.hpp"
#include "history/local_history.hpp"
#include "history/map_reducer.hpp"
#include "indexer/history/cluster_history.hpp"
#include "output/statistics.hpp"

namespace osmdex {
namespace {

template <typename Item>
void write_rows(const MapReducer<Item>& query, const TextSink& sink) {
    struct Rows {
        Spool features;
        Text text;
    };
    const auto add = [](Rows& rows, const Item& item) {
        rows.text.clear();
        write_row(item, rows.text << FeatureCollectionWriter::separator);
        rows.features.add(rows.text.view());
    };
    FeatureCollectionWriter collection(sink);
    query.fold([] { return Rows(); }, add,
               [&](Rows& /*all*/, const Rows& rows) {
                   rows.features.read([&](std::string_view text) { collection.write(text); });
               },
               [](const Rows&) { return 0; });
    collection.finish();
}

StatisticsQuestion with_times(const StatsJob& job, Coverage coverage) {
    StatisticsQuestion question = job.question;
    Scope& scope = question.scope;
    if (!job.times.empty()) {
        scope.times = parse_times(job.times, scope.limits_in(coverage));
    }
    scope.check(coverage);
    if (!scope.times.empty() && scope.times.back() > scope.limits_in(coverage).until) {
        log::warning("the data ends at {}; it knows nothing of later edits", format_time(coverage.until));
    } else if (const Time last = scope.times.empty() ? coverage.until : std::min(scope.times.back(), coverage.until);
               coverage.oldest_source > 0 && last > std::max(coverage.oldest_source, coverage.from)) {
        log::warning("one of the sources ends at {}; it knows nothing of later edits",
                     format_time(coverage.oldest_source));
    }
    return question;
}

} // namespace

std::shared_ptr<const History> HistorySource::open() const {
    if (!files.empty()) {
        return open_history(files);
    }
    if (!store.empty()) {
        return open_store_history(store);
    }
    return std::make_shared<ClusterHistory>(cluster.reading_options(), cluster.names());
}

void check_stats_job(const StatsJob& job) {
    if (!job.times.empty()) {
        check_times(job.times);
    }
    check_question(job.question);
}

Statistics run_stats(const StatsJob& job, const History& history) {
    progress().begin("");
    return answer(with_times(job, history.coverage()), history);
}

void run_stats_rows(const StatsJob& job, const std::shared_ptr<const History>& history, const TextSink& sink) {
    const Scope scope = with_times(job, history->coverage()).scope;
    if (scope.view == View::snapshots) {
        write_rows(MapReducer<EntitySnapshot>(history, scope), sink);
    } else {
        write_rows(MapReducer<Contribution>(history, scope), sink);
    }
}

} // namespace osmdex
