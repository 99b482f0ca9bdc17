#include "output/statistics.hpp"

#include "output/credit.hpp"
#include "output/csv.hpp"
#include "output/table.hpp"

#include <cmath>

namespace osmdex {
namespace {

/// Empty if the value is not finite, as the average of no items is not.
std::string decimal(double value, int decimals) {
    return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "";
}

/// The value or, for a ratio, both values and their ratio.
Row figures_of(const Statistics& statistics, const Statistics::Series& series, size_t time) {
    const auto shown = [&](double value) {
        // A density of a few things in a large area must not be printed as zero.
        if (statistics.unit.ends_with("per km²") && value > 0 && value < 1) {
            return decimal(value, 2 - static_cast<int>(std::floor(std::log10(value))));
        }
        return decimal(value, !statistics.unit.empty() ? 2 : (value == std::floor(value) ? 0 : 4));
    };
    if (!statistics.has_ratio) {
        return {shown(series.values[time])};
    }
    return {shown(series.values[time]), shown(series.second_values[time]), decimal(series.ratio(time), 6)};
}

Row figure_headings(const Statistics& statistics) {
    return statistics.has_ratio ? Row{"value", "value2", "ratio"} : Row{"value"};
}

/// Calls `visit(time, groups, figures)` for the heading, and then for each row.
void for_each_row(const Statistics& statistics, const std::function<void(std::string, const Row&, const Row&)>& visit) {
    visit("timestamp", statistics.group_headings, figure_headings(statistics));
    for (size_t time = 0; time < statistics.times.size(); ++time) {
        for (const Statistics::Series& series : statistics.series) {
            visit(format_time(statistics.times[time]), series.names, figures_of(statistics, series, time));
        }
    }
}

void write_json_series(const Statistics& statistics, const Statistics::Series& series, Text& out) {
    const Row headings = figure_headings(statistics);
    out << (statistics.has_ratio ? R"("ratioResult":[)" : R"("result":[)");
    Separator comma;
    for (size_t time = 0; time < statistics.times.size(); ++time) {
        out << comma << (statistics.ends.empty() ? "\n{\"timestamp\":" : "\n{\"fromTimestamp\":")
            << Quoted{format_time(statistics.times[time])};
        if (!statistics.ends.empty()) {
            out << R"(,"toTimestamp":)" << Quoted{format_time(statistics.ends[time])};
        }
        for (size_t i = 0; const std::string& figure : figures_of(statistics, series, time)) {
            out << ',' << Quoted{headings[i++]} << ':' << (figure.empty() ? "null" : figure);
        }
        out << '}';
    }
    out << ']';
}

/// `own` are the properties besides those that name the version.
void encode_state(const EntityState& state, bool has_shape, const std::vector<Field>& own, const RowWriter& rows,
                  Text& out) {
    static const Shape no_shape;
    const Object& version = state.entity();
    const std::string id = to_string(version.object_id());
    std::vector<Field> all = own;
    all.insert(all.begin(), {{"@osmId", id},
                             {"@osmType", name_of(version.type)},
                             {"@version", int64_t{version.version}},
                             {"@changesetId", int64_t{version.changeset}}});
    const Measured nothing(no_shape);
    const Measured& measured = has_shape ? state.measured() : nothing;
    rows.encode({.object = version, .shape = measured.shape(), .measured = measured, .own = all}, out);
}

} // namespace

std::string statistics_table(const Statistics& statistics) {
    std::vector<Row> rows;
    for_each_row(statistics, [&](std::string time, const Row& names, const Row& figures) {
        Row& row = rows.emplace_back(Row{std::move(time)});
        row.append_range(names);
        row.append_range(figures);
    });
    Row heading = rows.front();
    if (!statistics.unit.empty()) {
        heading[1 + statistics.group_headings.size()] += " (" + statistics.unit + ")";
    }
    rows.erase(rows.begin());
    return TableLayout(heading).format(std::move(rows));
}

std::string statistics_csv(const Statistics& statistics) {
    Text out;
    for_each_row(statistics, [&](const std::string& time, const Row& names, const Row& figures) {
        out << time;
        for (const std::string& name : names) {
            out << ',' << Cell{name};
        }
        for (const std::string& figure : figures) {
            out << ',' << figure;
        }
        out << '\n';
    });
    return out.str();
}

std::string statistics_json(const Statistics& statistics) {
    Text out;
    out << '{' << credit_member() << R"(,"apiVersion":")" << OSMDEX_VERSION << "\",";
    if (statistics.group_headings.empty()) {
        write_json_series(statistics, statistics.series[0], out);
        return (out << "}\n").str();
    }
    const bool is_list = statistics.group_headings.size() > 1;
    out << R"("groupByResult":[)";
    for (Separator comma; const Statistics::Series& series : statistics.series) {
        out << comma << "\n{\"groupByObject\":" << (is_list ? "[" : "");
        for (Separator between; const std::string& name : series.names) {
            out << between << Quoted{name};
        }
        write_json_series(statistics, series, out << (is_list ? "]," : ","));
        out << '}';
    }
    return (out << "]}\n").str();
}

std::vector<std::string> own_properties(View view) {
    std::vector<std::string> names{"@osmId", "@osmType", "@changesetId"};
    if (view == View::snapshots) {
        names.insert(names.end(), {"@snapshotTimestamp", "@lastEdit"});
        return names;
    }
    names.insert(names.end(), {"@timestamp", "@contributionChangesetId", "@contributorId"});
    for (const ContributionType type : all_contribution_types) {
        names.push_back(fmt::format("@{}", name_of(type)));
    }
    return names;
}

void encode_row(const EntitySnapshot& snapshot, const RowWriter& rows, Text& out) {
    const std::string time = format_time(snapshot.timestamp);
    const std::string last_edit = format_time(snapshot.last_modified());
    encode_state(snapshot, true, {{"@snapshotTimestamp", time}, {"@lastEdit", last_edit}}, rows, out);
}

void encode_row(const Contribution& contribution, const RowWriter& rows, Text& out) {
    static const std::vector<std::string> names = own_properties(View::contributions);
    const std::string time = format_time(contribution.timestamp);
    std::vector<Field> own{{"@timestamp", time},
                           {"@contributionChangesetId", int64_t{contribution.changeset}},
                           {"@contributorId", int64_t{contribution.contributor}}};
    const auto type_names = std::span(names).last(all_contribution_types.size());
    for (const ContributionType type : all_contribution_types) {
        if (contribution.is(type)) {
            own.push_back({type_names[static_cast<size_t>(type)], true});
        }
    }
    encode_state(contribution.state(), contribution.after.has_value(), own, rows, out);
}

} // namespace osmdex
