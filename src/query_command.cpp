#include "base/error.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "output/credit.hpp"
#include "pipeline/query.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/region_argument.hpp"

#include <csignal>

namespace osmdex {
namespace {

Location parse_point(const std::string& text) {
    const auto parts = split(text, ',');
    const auto degrees = [&](size_t i) { return parse_number<double>(parts[i]).value_or(NAN); };
    const Location point = parts.size() == 2 ? Location::from_degrees(degrees(0), degrees(1)) : Location{};
    if (!point.known()) {
        fail<UsageError>("\"{}\" is not a point: give the longitude and then the latitude, as in 7.4246,43.7384", text);
    }
    return point;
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
                m_job.title += fmt::format("{}{:.200}", m_job.title.empty() ? "" : "; ", shown);
            });
        };
        Question& ask = m_job.question;
        ask.limit = default_limit;
        condition("--filter", "EXPR", "Tags, types and measures, as in 'amenity=cafe and type:node'",
                  [&](const std::string& text) { ask.filter = Filter(text); });
        condition("--name", "TEXT", "Words of any name, whatever their case and accents", [&](const std::string& text) {
            if (trim(text).empty() || !is_utf8(text)) {
                fail<UsageError>("give some words, in UTF-8");
            }
            ask.name = text;
        });
        condition("--bbox", "W,S,E,N", "Reaches into this box, which may cross the antimeridian",
                  [&](const std::string& text) { ask.intersects.push_back(Region::from_box(text)); });
        condition("--intersects", "GEOJSON", "Reaches into this: a file, - or the text itself",
                  [&](const std::string& text) { ask.intersects.push_back(read_region_argument(text)); });
        condition("--within", "GEOJSON", "Lies wholly inside this area",
                  [&](const std::string& text) { ask.within = read_area_argument(text); });
        condition("--contains", "LON,LAT", "The areas around this point, smallest first",
                  [&](const std::string& text) { ask.contains = parse_point(text); });
        condition("--near", "LON,LAT", "Nearest first, by the distance to the shape",
                  [&](const std::string& text) { ask.near = parse_point(text); });
        condition("--radius", "DISTANCE", "With --near, at most this far, as in 300m or 2km",
                  [&](const std::string& text) { ask.radius = parse_distance(text); });
        options.group("Output");
        options.integer("--limit", ask.limit, 0, INT64_MAX / 4,
                        fmt::format("At most this many hits; 0 for all [{}]", default_limit));
        options.flag("--count", m_job.counts, "Print only how many there are");
        options.flag("--explain", m_job.explains, "Print the request, and do not run it");
        options.choice("--format", m_job.format,
                       {{"table", HitFormat::table},
                        {"geojson", HitFormat::geojson},
                        {"csv", HitFormat::csv},
                        {"html", HitFormat::html}},
                       "How to print the hits [table]");
        m_cluster.declare(options, "The name to search; repeat it to search several [osm]");
    }

    void run() override {
        const bool lists_hits = !m_job.counts && !m_job.explains;
        if (!lists_hits) {
            refuse_typed({"--format"}, "is for hits, which --count and --explain do not print");
        }
        m_job.cluster = m_cluster.choices(typed);
        const DeferredBrokenPipe deferred;
        const OutputFile output("-", OutputFile::Existing::overwrite);
        const QueryResult result = run_query(m_job, [&](std::string_view text) { output.write(text); });
        if (lists_hits && result.hits == 0 && is_spatial(m_job.question)) {
            log::info("nothing matches there; note that positions are the longitude and then the latitude");
        }
        if (lists_hits && (result.truncated || m_job.format == HitFormat::table)) {
            log::info("{} {}{}; {}", result.hits, result.hits == 1 ? "hit" : "hits",
                      result.truncated ? ", and there are more (--limit 0 gives all)" : "", data_credit);
        }
    }

private:
    static constexpr uint64_t default_limit = 100;

    static bool is_spatial(const Question& question) {
        return question.near || question.contains || question.within || !question.intersects.empty();
    }

    QueryJob m_job;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry query_command() {
    return {"query", "Find objects by tags, name and place", std::make_unique<QueryCommand>()};
}

} // namespace osmdex
