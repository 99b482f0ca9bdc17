#include "base/error.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "output/credit.hpp"
#include "pipeline/query.hpp"
#include "src/commands.hpp"
#include "src/region_argument.hpp"
#include "src/source_arguments.hpp"

#include "names/typed_text.hpp"
#include "src/row_arguments.hpp"
#include <csignal>

namespace osmdex {
namespace {

RegionChoice read_origin(const std::string& text) {
    if (text == "-" || text.find_first_not_of("0123456789+-.,e ") != std::string::npos ||
        std::ranges::count(text, ',') == 3) {
        return read_region_argument(text);
    }
    Shape point;
    point.add(Part::point, std::array{parse_point(text)});
    return {Region(point)};
}

/// Puts off the SIGPIPE from a reader such as `head`, until the failed write has unwound and freed the server's scroll.
class DeferredBrokenPipe {
public:
    DeferredBrokenPipe() {
        sigset_t pipe;
        sigemptyset(&pipe);
        sigaddset(&pipe, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &pipe, &m_before);
    }
    DeferredBrokenPipe(const DeferredBrokenPipe&) = delete;
    DeferredBrokenPipe& operator=(const DeferredBrokenPipe&) = delete;
    ~DeferredBrokenPipe() { pthread_sigmask(SIG_SETMASK, &m_before, nullptr); }

private:
    sigset_t m_before{};
};

class QueryCommand : public Command {
public:
    void declare(Options& options) override {
        const auto condition = [&](const std::string& name, const std::string& placeholder, const std::string& help,
                                   const std::function<void(const std::string&)>& take) {
            options.value(name, placeholder, help, [this, name, take](const std::string& text) {
                take(text);
                const std::string shown = name == "--filter" ? text : name.substr(2) + " " + text;
                m_job.rows.title += fmt::format("{}{:.200}", m_job.rows.title.empty() ? "" : "; ", shown);
            });
        };
        options.list("FILE", "", m_files, "OSM files to search, in place of --store or the cluster");
        Question& ask = m_job.question;
        ask.limit = default_limit;
        condition("--filter", "EXPR", "Tags, types and measures, as in 'amenity=cafe and type:node'",
                  [&](const std::string& text) { ask.filter = Filter(text); });
        condition("--name", "TEXT", "Whole words of any name, whatever their case, accents and punctuation",
                  [&](const std::string& text) {
                      const TypedText checked(text);
                      ask.name = text;
                  });
        condition("--bbox", "W,S,E,N", "Reaches into this box, which may cross the antimeridian",
                  [&](const std::string& text) { m_job.intersects.push_back({Region::from_box(text)}); });
        condition("--intersects", "AREA",
                  "Reaches into this: GeoJSON, a .poly file, or an object such as relation/1155956",
                  [&](const std::string& text) { m_job.intersects.push_back(read_region_argument(text)); });
        condition("--within", "AREA", "Lies wholly inside this area",
                  [&](const std::string& text) { m_job.within = read_area_argument(text); });
        condition("--contains", "LON,LAT", "The areas around this point, smallest first",
                  [&](const std::string& text) { ask.contains = parse_point(text); });
        condition("--near", "LON,LAT|AREA", "Nearest first, by the distance from this point, line or area",
                  [&](const std::string& text) { m_job.near = read_origin(text); });
        condition("--radius", "DISTANCE", "With --near, at most this far, as in 300m or 2km",
                  [&](const std::string& text) { ask.radius = parse_distance(text); });
        options.group("Output");
        options.integer("--limit", ask.limit, 0, INT64_MAX / 4,
                        fmt::format("At most this many hits; 0 for all [{}]", default_limit));
        options.value("--sort", "KEY[:desc]",
                      "Sort by this tag's number or else its text, or by @length, @area or fields.NAME",
                      [&](const std::string& text) { ask.sort = SortOrder::parse(text); });
        options.text("--group-by", "GROUP", m_job.group_by,
                     "Count the hits by type, tag:KEY or fields.NAME; on a map, colour them by it");
        declare_columns(options, m_columns);
        options.flag("--count", m_job.counts, "Print only how many there are");
        options.flag("--explain", m_job.explains, "Print the request, and do not run it");
        options.choice("--format", m_job.rows.format, row_formats<RowFormat>(), "How to print the hits [table]");
        m_source.declare(options, "The name to search; repeat it to search several [osm]");
    }

    void run() override {
        complete_job();
        const bool lists_hits = !m_job.counts && !m_job.explains && !m_job.counts_groups();
        const DeferredBrokenPipe deferred;
        const OutputFile output("-", OutputFile::Existing::overwrite);
        const QueryResult result = run_query(m_job, [&](std::string_view text) { output.write(text); });
        if (lists_hits && result.hits == 0 && is_spatial()) {
            log::info("nothing matches there; note that positions are the longitude and then the latitude");
        }
        if (lists_hits && (result.truncated || m_job.rows.format == RowFormat::table)) {
            log::info("{} {}{}; {}", result.hits, result.hits == 1 ? "hit" : "hits",
                      result.truncated ? ", and there are more (--limit 0 gives all)" : "", data_credit);
        } else if (result.truncated) {
            log::info("there are more groups (--limit 0 gives all)");
        }
    }

private:
    static constexpr uint64_t default_limit = 100;

    void complete_job() {
        if (m_job.explains || (m_job.counts && !typed.contains("--group-by"))) {
            refuse_typed({"--format", "--columns", "--group-by"},
                         "is for hits, which --count and --explain do not print");
            m_job.group_by.clear();
        }
        if (m_job.counts && !m_job.group_by.empty() && !m_job.counts_groups()) {
            fail<UsageError>("--count cannot go with a map");
        }
        if (m_job.counts || m_job.counts_groups()) {
            refuse_typed({"--sort", "--columns"}, "is for hits, which a count does not print");
            m_job.question.sort.reset();
        } else if (m_columns) {
            m_job.rows.columns = parse_columns(*m_columns);
        }
        m_job.most_groups = typed.contains("--limit") ? m_job.question.limit : 0;
        m_job.rows.title = m_job.rows.title.empty() ? "Everything" : m_job.rows.title;
        m_job.source = m_source.choose(m_files, typed, SourceArguments::Preferred::cluster);
    }

    bool is_spatial() const {
        return m_job.near || m_job.question.contains || m_job.within || !m_job.intersects.empty();
    }

    QueryJob m_job;
    std::vector<std::string> m_files;
    std::optional<std::string> m_columns;
    SourceArguments m_source;
};

} // namespace

CommandEntry query_command() {
    return {"query", "Find objects by tags, name and place", std::make_unique<QueryCommand>()};
}

} // namespace osmdex
