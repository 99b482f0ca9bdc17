#include "pipeline/stats.hpp"

#include "base/log.hpp"
#include "history/map_reducer.hpp"
#include "output/statistics.hpp"
#include "pipeline/region_choice.hpp"

namespace osmdex {
namespace {

template <typename Item>
void write_rows(const MapReducer<Item>& query, RowWriter& writer) {
    struct Rows {
        Spool features;
        Text text;
    };
    const auto add = [&](Rows& rows, const Item& item) {
        rows.text.clear();
        encode_row(item, writer, rows.text);
        rows.features.add(rows.text.view());
    };

    query.fold([] { return Rows(); }, add,
               [&](Rows& /*all*/, const Rows& rows) {
                   rows.features.read([&](std::string_view text) { writer.write(text); });
               },
               [](const Rows&) { return 0; });
    writer.finish();
}

Shape latest_shape(const History& history, ObjectId object) {
    const Scope scope{.filter = Filter(fmt::format("id:{}", to_string(object)))};
    const Viewer viewer(scope, history.coverage());
    Shape shape;
    const auto keep_shape = [&](const std::shared_ptr<const Timeline>& timeline) {
        const auto take = [&](const EntitySnapshot& snapshot) { shape = snapshot.geometry(); };
        viewer.read(timeline, Callback<const EntitySnapshot&>(take));
    };
    history.scan(scope, [&] { return Partition{keep_shape, [] {}}; });
    return shape;
}

StatisticsQuestion with_area(const StatsJob& job, const Region& area) {
    StatisticsQuestion question = job.question;
    if (question.groups_by(Grouping::boundary)) {
        question.boundaries.emplace(to_string(*job.area_object), area);
    } else {
        question.scope.areas.emplace_back(area);
    }
    return question;
}

/// The job's question, with what depends on the source.
StatisticsQuestion question_for(const StatsJob& job, const History& history) {
    const Coverage coverage = history.coverage();
    const auto find = [&](ObjectId object) { return latest_shape(history, object); };
    StatisticsQuestion question =
        job.area_object ? with_area(job, RegionChoice{*job.area_object}.area(find)) : job.question;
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

void check_stats_job(const StatsJob& job) {
    if (!job.times.empty()) {
        check_times(job.times);
    }
    check_question(job.area_object ? with_area(job, Region::from_box("-180,-90,180,90")) : job.question);
}

Statistics run_stats(const StatsJob& job, const History& history) {
    progress().begin("");
    return answer(question_for(job, history), history);
}

void run_stats_rows(const StatsJob& job, const std::shared_ptr<const History>& history, const TextSink& sink) {
    const Scope scope = question_for(job, *history).scope;
    RowOptions options = job.rows;
    if (options.columns.empty() && !options.has_geometry()) {
        options.columns = parse_columns(
            scope.view == View::snapshots ? "@osmId,@snapshotTimestamp,@lastEdit,@version,@lon,@lat,@length,@area,@tags"
                                          : "@osmId,@timestamp,@version,@contributionChangesetId,@contributorId,@"
                                            "creation,@deletion,@tagChange,@geometryChange,@tags",
            own_properties(scope.view));
    }
    std::ranges::transform(scope.areas, std::back_inserter(options.marks),
                           [](const Zone& area) { return area.region().shape(); });
    RowWriter writer(std::move(options), sink);
    if (scope.view == View::snapshots) {
        write_rows(MapReducer<EntitySnapshot>(history, scope), writer);
    } else {
        write_rows(MapReducer<Contribution>(history, scope), writer);
    }
}

} // namespace osmdex
