#include "pipeline/query.hpp"

#include "base/log.hpp"
#include "base/strings.hpp"
#include "indexer/queries/query.hpp"
#include "output/csv.hpp"
#include "query/hit_sorter.hpp"
#include "query/local_query.hpp"

namespace osmdex {
namespace {

/// The key of the tag, or the `fields.NAME`, that a job groups by; empty for the type.
std::string grouped_column(const QueryJob& job) {
    return job.group_by == "type" ? "" : std::string(key_named_by(job.group_by));
}

void check_query(const QueryJob& job) {
    const bool names_distance =
        job.rows.has_column("@distance") || (job.question.sort && job.question.sort->key == "@distance");
    if (!job.near && (std::isfinite(job.question.radius) || names_distance)) {
        fail<UsageError>("{} needs --near", names_distance ? "@distance" : "--radius");
    }
    if (job.explains && job.source.is_local()) {
        fail<UsageError>("--explain prints the request to a cluster, and a store or a file needs none");
    }
    const bool names_a_group = job.group_by == "type" ||
                               (job.group_by.starts_with("tag:") && job.group_by.size() > 4) ||
                               field_named_by(job.group_by);
    if (!job.group_by.empty() && (!names_a_group || !is_utf8(job.group_by))) {
        fail<UsageError>("cannot group by \"{}\": use type, tag:KEY or fields.NAME", job.group_by);
    }
    if (job.counts_groups() && job.rows.has_geometry()) {
        fail<UsageError>("--group-by gives a table or CSV of counts or, with --format html, colours the map");
    }
}

/// A script's field that does not exist would look like one that no hit has.
void require_fields(const QueryJob& job, const std::function<bool(const std::string&)>& exists) {
    std::vector<std::string> names{job.group_by, job.question.sort ? job.question.sort->key : ""};
    std::ranges::transform(job.rows.columns, std::back_inserter(names), &Column::heading);
    for (const std::string& name : names) {
        if (field_named_by(name) && !exists(name)) {
            fail("the documents have no {}; a field comes from the --script of the import", name);
        }
    }
}

Question question_of(const QueryJob& job, const ShapeFinder& find) {
    Question question = job.question;
    for (const RegionChoice& choice : job.intersects) {
        question.intersects.push_back(choice.region(find));
    }
    if (job.within) {
        question.within = job.within->area(find);
    }
    if (job.near) {
        question.near.emplace(job.near->region(find));
    }
    if (job.counts_groups()) {
        question.limit = 0;
        question.fields_read = {"tags"};
    } else if (!job.counts) {
        question.fields_read = job.rows.has_geometry() ? std::vector{"tags", "shape"}
                                                       : std::vector{"tags", "centroid", "lengthKm", "areaKm2"};
        if (job.rows.has_column("@wkt")) {
            question.fields_read.push_back("shape");
        }
    }
    return question;
}

std::vector<Shape> marks_of(const Question& question) {
    std::vector<Shape> marks;
    std::ranges::transform(question.intersects, std::back_inserter(marks), &Region::shape);
    if (question.within) {
        marks.push_back(question.within->shape());
    }
    if (question.near) {
        marks.push_back(question.near->shape());
    }
    if (question.contains) {
        marks.emplace_back().add(Part::point, {&*question.contains, 1});
    }
    return marks;
}

void with_row(const Feature& hit, const std::function<void(const RowSource&)>& use) {
    use({hit.object, hit.shape, Measured(hit.shape, hit.measures), hit.centroid, hit.distance, hit.fields});
}

/// The groups are named as `stats` names them.
QueryResult write_groups(const QueryJob& job, HitFinder& finder, const TextSink& sink) {
    const std::string key = grouped_column(job);
    StringMap<uint64_t> counts;
    const std::vector<Column> field = field_named_by(job.group_by) ? parse_columns(key) : std::vector<Column>();
    finder.run([&](const Feature& hit) {
        with_row(hit, [&](const RowSource& row) {
            const auto tag = row.object.tag(key);
            const Value value = field.empty() ? Value{tag ? Value::text : Value::none, std::string(tag.value_or(""))}
                                              : field[0].value_in(row);
            if (key.empty()) {
                ++counts[std::string(name_of(row.object.type))];
            } else {
                ++counts[value.form == Value::none ? "remainder" : key + "=" + value.content];
            }
        });
    });
    std::vector<std::pair<std::string, uint64_t>> groups(counts.begin(), counts.end());
    std::ranges::sort(groups, [](const auto& one, const auto& other) {
        return std::tie(other.second, one.first) < std::tie(one.second, other.first);
    });
    const bool truncated = job.most_groups > 0 && groups.size() > job.most_groups;
    groups.resize(truncated ? job.most_groups : groups.size());

    std::vector<Row> rows;
    Text csv;
    csv << Cell{job.group_by} << ",count\n";
    for (const auto& [group, count] : groups) {
        rows.push_back({group, std::to_string(count)});
        csv << Cell{group} << ',' << count << '\n';
    }
    sink(job.rows.format == RowFormat::csv ? csv.str() : format_table({job.group_by, "count"}, rows));
    return {groups.size(), truncated};
}

QueryResult write_answer(const QueryJob& job, const Question& question, HitFinder& finder, const TextSink& sink) {
    if (job.counts_groups()) {
        return write_groups(job, finder, sink);
    }
    if (job.counts) {
        sink(fmt::format("{}\n", finder.count()));
        return {};
    }
    RowOptions options = job.rows;
    options.with_distance = job.near.has_value();
    options.metadata = Metadata::include;
    options.colour_key = grouped_column(job);
    options.marks = marks_of(question);
    RowWriter rows(std::move(options), sink);
    QueryResult result;
    bool has_sort_value = false;
    bool has_metadata = false;
    result.truncated = finder.run([&](const Feature& hit) {
        has_sort_value = has_sort_value || !question.sort || Rank::of(hit, question.sort->key).sort != Rank::missing;
        has_metadata = has_metadata || hit.object.version != 0;
        with_row(hit, [&](const RowSource& row) { rows.add(row); });
        ++result.hits;
    });
    rows.finish(result.truncated);
    if (result.hits > 0 && !has_sort_value) {
        log::warning("no hit has \"{}\", so they are in the order of their ids", question.sort->key);
    }
    if (result.hits > 0 && !has_metadata && std::ranges::any_of(job.rows.columns, is_metadata)) {
        log::warning("no hit has metadata; an index has it only if it was imported with --metadata");
    }
    return result;
}

QueryResult ask_local_data(const QueryJob& job, const TextSink& sink) {
    const LocalData data(job.source);
    DocumentOptions documents = data.document_options();
    if (std::ranges::any_of(job.rows.columns, is_metadata)) {
        documents.metadata = Metadata::include;
    }
    documents.selection.skips_script_errors = true;
    require_fields(job, [&](const std::string& name) { return documents.selection.has_field(name); });
    const Question question = question_of(job, shapes_in(data.objects()));
    LocalQuery query(data.objects(), data.store(), documents, question);
    return write_answer(job, question, query, sink);
}

QueryResult ask_cluster(const QueryJob& job, const TextSink& sink) {
    Cluster cluster(job.source.cluster.reading_options());
    const std::vector<IndexNames> names = job.source.cluster.all_names();
    const Question question = question_of(job, [&](ObjectId object) {
        Shape shape;
        const Filter only_it(fmt::format("id:{}", to_string(object)));
        Query(cluster, names, {.filter = only_it, .limit = 1, .fields_read = {"shape"}}).run([&](const Feature& hit) {
            shape = hit.shape;
        });
        return shape;
    });
    Query query(cluster, names, question);
    require_fields(job, [&](const std::string& name) { return query.has_field(name); });
    if (!job.explains) {
        return write_answer(job, question, query, sink);
    }
    log::info("POST /{}/_search{}", query.target(),
              query.is_exact() ? "" : "; it may find too much, as osmdex applies the rest of the query to the hits");
    sink((job.counts ? query.count_request() : query.request()).dump(2) + "\n");
    return {};
}

} // namespace

QueryResult run_query(const QueryJob& job, const TextSink& sink) {
    check_query(job);
    return job.source.is_local() ? ask_local_data(job, sink) : ask_cluster(job, sink);
}

} // namespace osmdex
