#include "base/algorithms.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "output/credit.hpp"
#include "output/statistics.hpp"
#include "pipeline/stats.hpp"
#include "src/commands.hpp"
#include "src/region_argument.hpp"
#include "src/report.hpp"
#include "src/row_arguments.hpp"
#include "src/source_arguments.hpp"

namespace osmdex {
namespace {

constexpr auto reducer_names =
    "count, length, perimeter, area, users, changesets, sum, average, median, quantiles or rows";

Grouping parse_grouping(const std::string& text) {
    static const std::map<std::string, Grouping::By> words{{"type", Grouping::type},
                                                           {"boundary", Grouping::boundary},
                                                           {"contribution-type", Grouping::contribution_type},
                                                           {"user", Grouping::user}};
    if (text.starts_with("tag:") && text.size() > 4 && is_utf8(text)) {
        return {Grouping::tag, text.substr(4)};
    }
    if (!words.contains(text)) {
        fail<UsageError>("cannot group by \"{}\": use type, tag:KEY, boundary, contribution-type or user", text);
    }
    return {words.at(text)};
}

std::vector<double> parse_shares(const std::string& text) {
    std::vector<double> shares;
    for (const std::string_view item : split(text, ',')) {
        if (const double share = shares.emplace_back(parse_number<double>(item).value_or(-1));
            !(share >= 0 && share <= 1)) {
            fail<UsageError>("give numbers from 0 to 1, as in 0.1,0.5,0.9");
        }
    }
    sort_unique(shares);
    return shares;
}

class StatsCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("REDUCER", "", m_arguments,
                     fmt::format("{}; then OSM files, unless --store or the cluster holds the history", reducer_names));
        options.choice<std::optional<View>>(
            "--view", m_view, {{"snapshots", View::snapshots}, {"contributions", View::contributions}},
            "The map at each time, or the edits between the times [contributions for users, changesets and "
            "contribution types, else snapshots]");
        options.text("--time", "TIMES", m_job.times,
                     "As in 2020-06-01, 2015,2020 or 2010/2020/P1M [the latest state, or all edits]");
        options.value("--filter", "EXPR", "Tags, types and measures, as in 'highway=* and type:way'",
                      [&](const std::string& text) { m_job.question.scope.filter = Filter(text); });
        options.value("--bbox", "W,S,E,N", "Only what is in this box, clipped to it",
                      [&](const std::string& text) { m_box = Region::from_box(text); });
        options.text("--area", "AREA", m_area,
                     "Likewise for GeoJSON, a .poly file, or an object such as relation/1155956");
        options.list("--group-by", "GROUP", m_groups,
                     "type, tag:KEY, boundary (each feature of --area), contribution-type or user; may be repeated");
        std::vector<std::pair<std::string, std::optional<Quantity>>> quantities;
        quantities.reserve(all_quantities.size());
        for (const Quantity quantity : all_quantities) {
            quantities.emplace_back(name_of(quantity), quantity);
        }
        options.choice("--of", m_quantity, quantities, "What a sum, average, median or quantile is of");
        options.value("--quantiles", "LIST", "Which quantiles [0.25,0.5,0.75]",
                      [&](const std::string& text) { m_shares = parse_shares(text); });
        options.flag("--density", m_job.question.density, "Per square kilometre of the area or boundary");
        options.value("--ratio", "EXPR", "Also with this filter in place of --filter, and that divided by the first",
                      [&](const std::string& text) { m_job.question.ratio = Filter(text); });
        auto formats = row_formats<std::optional<Format>>();
        formats.insert(formats.begin() + 2, {{"json", statistics_json}, {"svg", statistics_svg}});
        options.choice("--format", m_format, formats, "How to print the answer [table; for rows, geojson]");
        declare_columns(options, m_columns);
        m_source.declare(options, "The name of the aliases [osm]");
    }

    void run() override {
        if (m_arguments.empty()) {
            fail<UsageError>("name a reducer: {}", reducer_names);
        }
        const bool wants_rows = m_arguments[0] == "rows";
        if (!wants_rows) {
            choose_reducer(m_arguments[0]);
        } else if (!m_groups.empty() || m_job.question.density || m_job.question.ratio || m_quantity || m_shares) {
            fail<UsageError>("rows have no groups, density, ratio, --of or --quantiles");
        }
        complete_question();
        if (wants_rows) {
            choose_row_format();
        }
        const Printer format = wants_rows ? nullptr : chosen_printer();
        check_stats_job(m_job);
        ProgressDisplay display;
        const std::shared_ptr<const History> history =
            m_source.choose({m_arguments.begin() + 1, m_arguments.end()}, typed, SourceArguments::Preferred::store)
                .history();
        const OutputFile output("-", OutputFile::Existing::overwrite);
        if (wants_rows) {
            display.close();
            return run_stats_rows(m_job, history, [&](std::string_view text) { output.write(text); });
        }
        const Statistics statistics = run_stats(m_job, *history);
        display.close();
        output.write(format(statistics));
        if (format == statistics_table) {
            log::info("{}", data_credit);
        }
    }

private:
    using Printer = std::string (*)(const Statistics&);
    using Format = std::variant<RowFormat, Printer>;

    void choose_row_format() {
        const Format format = m_format.value_or(RowFormat::geojson);
        if (format == Format(statistics_svg)) {
            fail<UsageError>("rows cannot be drawn as a chart; --format html draws them on a map");
        }
        m_job.rows.format = format == Format(statistics_json) ? RowFormat::geojson : std::get<RowFormat>(format);
        m_job.rows.title = m_job.question.scope.filter.is_empty() ? "Everything" : m_job.question.scope.filter.text();
        if (m_columns) {
            m_job.rows.columns = parse_columns(*m_columns, own_properties(m_job.question.scope.view));
        }
        const auto is_foreign = [](const Column& column) {
            return column.heading == "@distance" || field_named_by(column.heading);
        };
        if (std::ranges::any_of(m_job.rows.columns, is_foreign)) {
            fail<UsageError>("--columns: the rows of stats have no @distance and no fields of a script");
        }
    }

    Printer chosen_printer() const {
        refuse_typed({"--columns"}, "is for rows");
        const Format format = m_format.value_or(RowFormat::table);
        if (const auto* printer = std::get_if<Printer>(&format)) {
            return *printer;
        }
        if (format != Format(RowFormat::table) && format != Format(RowFormat::csv)) {
            fail<UsageError>("--format geojson, geojsonl, geojsonseq and html are for rows");
        }
        return format == Format(RowFormat::csv) ? statistics_csv : statistics_table;
    }

    void choose_reducer(const std::string& name) {
        static const std::map<std::string, Reducer> reducers{
            {"count", Reducer::count},           {"users", Reducer::users},
            {"changesets", Reducer::changesets}, {"sum", Reducer::sum},
            {"average", Reducer::average},       {"median", Reducer::quantiles},
            {"quantiles", Reducer::quantiles}};
        const auto* summed =
            std::ranges::find(all_quantities, name, [](Quantity quantity) { return name_of(quantity); });
        if (summed == all_quantities.end() && !reducers.contains(name)) {
            fail<UsageError>("\"{}\" is not a reducer: use {}", name, reducer_names);
        }
        m_job.question.reducer = reducers.contains(name) ? reducers.at(name) : Reducer::sum;
        if (m_quantity.has_value() != (m_job.question.measures() && reducers.contains(name))) {
            fail<UsageError>(
                "sum, average, median and quantiles need --of, as in --of length; no other reducer takes it");
        }
        if (m_shares && name != "quantiles") {
            fail<UsageError>("--quantiles goes with the reducer quantiles");
        }
        m_job.question.quantity = summed != all_quantities.end() ? *summed : m_quantity.value_or(Quantity::length);
        m_job.question.shares =
            name == "quantiles" ? m_shares.value_or(std::vector{0.25, 0.5, 0.75}) : std::vector{0.5};
    }

    void complete_question() {
        for (const std::string& list : m_groups) {
            for (const std::string_view name : split(list, ',')) {
                m_job.question.groups.push_back(parse_grouping(std::string(name)));
            }
        }
        const bool is_about_edits = m_job.question.reducer == Reducer::users ||
                                    m_job.question.reducer == Reducer::changesets ||
                                    m_job.question.groups_by(Grouping::contribution_type);
        m_job.question.scope.view = m_view.value_or(is_about_edits ? View::contributions : View::snapshots);

        if (m_box) {
            m_job.question.scope.areas.emplace_back(*m_box);
        }
        m_job.area_object = parse_object_id(m_area);
        if (m_job.area_object) {
            return;
        }
        if (!m_area.empty() && m_job.question.groups_by(Grouping::boundary)) {
            m_job.question.boundaries = read_boundaries(m_area);
        } else if (!m_area.empty()) {
            m_job.question.scope.areas.emplace_back(std::get<Region>(read_area_argument(m_area).given));
        } else if (m_box) {
            m_job.question.boundaries.emplace("boundary1", *m_box);
        }
    }

    std::vector<std::string> m_arguments;
    StatsJob m_job;
    std::optional<View> m_view;

    std::optional<Region> m_box;
    std::string m_area;
    std::vector<std::string> m_groups;
    std::optional<Quantity> m_quantity;
    std::optional<std::vector<double>> m_shares;
    std::optional<Format> m_format;
    std::optional<std::string> m_columns;
    SourceArguments m_source;
};

} // namespace

CommandEntry stats_command() {
    return {"stats", "Count and measure the map and its edits over time", std::make_unique<StatsCommand>()};
}

} // namespace osmdex
