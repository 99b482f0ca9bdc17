#include "base/error.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "indexer/queries/query.hpp"
#include "output/credit.hpp"
#include "output/hits.hpp"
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
                m_title += fmt::format("{}{:.200}", m_title.empty() ? "" : "; ", shown);
            });
        };
        Question& ask = m_question;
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
        options.flag("--count", m_count, "Print only how many there are");
        options.flag("--explain", m_explain, "Print the request, and do not run it");
        options.choice("--format", m_format,
                       {{"table", HitFormat::table},
                        {"geojson", HitFormat::geojson},
                        {"csv", HitFormat::csv},
                        {"html", HitFormat::html}},
                       "How to print the hits [table]");
        m_cluster.declare(options);
    }

    void run() override {
        if (std::isfinite(m_question.radius) && !m_question.near) {
            fail<UsageError>("--radius needs --near");
        }
        if (m_count || m_explain) {
            refuse_typed({"--format"}, "is for hits, which --count and --explain do not print");
        }
        if (!m_count) {
            const bool prints_shapes = m_format == HitFormat::geojson || m_format == HitFormat::html;
            m_question.fields_read =
                prints_shapes ? std::vector{"tags", "shape"} : std::vector{"tags", "centroid", "lengthKm", "areaKm2"};
        }
        const DeferredBrokenPipe deferred;
        const ClusterChoices choices = m_cluster.choices(typed);
        Cluster cluster(choices.reading_options());
        Query query(cluster, choices.names(), m_question);
        const OutputFile output("-", OutputFile::Existing::overwrite);
        if (m_explain) {
            log::info("POST /{}/_search{}", choices.names().name(),
                      query.is_exact() ? ""
                                       : "; it may find too much, as osmdex applies the rest of the query to the hits");
            output.write((m_count ? query.count_request() : query.request()).dump(2) + "\n");
        } else if (m_count) {
            output.write(fmt::format("{}\n", query.count()));
        } else {
            const auto writer =
                HitWriter::make({m_format, m_title.empty() ? "Everything" : m_title, m_question.near.has_value(),
                                 [&](std::string_view text) { output.write(text); }});
            uint64_t shown = 0;
            const bool truncated = query.run([&](const Feature& hit) {
                writer->add(hit);
                ++shown;
            });
            writer->finish(truncated);
            if (shown == 0 && has_place()) {
                log::info("nothing matches there; note that positions are the longitude and then the latitude");
            }
            if (truncated || m_format == HitFormat::table) {
                log::info("{} {}{}; {}", shown, shown == 1 ? "hit" : "hits",
                          truncated ? ", and there are more (--limit 0 gives all)" : "", data_credit);
            }
        }
    }

private:
    static constexpr uint64_t default_limit = 100;

    bool has_place() const {
        return m_question.near || m_question.contains || m_question.within || !m_question.intersects.empty();
    }

    Question m_question;
    std::string m_title;
    bool m_count = false;
    bool m_explain = false;
    HitFormat m_format = HitFormat::table;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry query_command() {
    return {"query", "Find objects by tags, name and place", std::make_unique<QueryCommand>()};
}

} // namespace osmdex
