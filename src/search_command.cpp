#include "base/log.hpp"
#include "base/output_file.hpp"
#include "geometry/region.hpp"
#include "names/typed_text.hpp"
#include "output/credit.hpp"
#include "pipeline/search.hpp"
#include "src/cluster_arguments.hpp"
#include "src/commands.hpp"
#include "src/region_argument.hpp"
#include "src/row_arguments.hpp"

namespace osmdex {
namespace {

class SearchCommand : public Command {
public:
    void declare(Options& options) override {
        PlaceQuestion& ask = m_job.question;
        options.list("TEXT", "", m_words, "A name or an address, as someone would type it into a search box");
        options.value("--at", "LON,LAT", "In place of text: the address at this point, and the areas around it",
                      [&](const std::string& text) { ask.at = parse_point(text); });
        options.value("--near", "LON,LAT", "Prefer the places near this point",
                      [&](const std::string& text) { ask.near = parse_point(text); });
        options.value("--bbox", "W,S,E,N", "Only places in this box",
                      [&](const std::string& text) { ask.boxes = Region::from_box(text).boxes(); });
        options.group("Output");
        options.text("--lang", "CODE", m_job.language,
                     "Give names in this language where there are some, as in en [the local names]");
        options.integer("--limit", m_limit, 1, PlaceQuestion::most_results,
                        "At most this many places [10; with --at, 1]");
        options.value("--columns", "LIST", "Only these properties, as in name,address,city,@id,@lon,@lat",
                      [&](const std::string& list) { m_columns = list; });
        options.choice("--format", m_job.rows.format, row_formats<RowFormat>(), "How to print the places [table]");
        m_cluster.declare(options, "The name to search; repeat it to search several [osm]");
    }

    void run() override {
        PlaceQuestion& ask = m_job.question;
        ask.text = fmt::to_string(fmt::join(m_words, " "));
        if (m_words.empty() != ask.at.has_value()) {
            fail<UsageError>("give either the text to search for, or --at");
        }
        if (ask.at) {
            refuse_typed({"--near", "--bbox"}, "is for text, and cannot go with --at");
            ask.boxes.clear();
            ask.near.reset();
        } else {
            const TypedText checked(ask.text);
        }
        ask.limit = m_limit.value_or(ask.at ? 1 : ask.limit);
        m_job.rows.title = ask.at ? "The address at a point" : ask.text;
        if (m_columns) {
            m_job.rows.columns = parse_columns(*m_columns);
        }
        m_job.cluster = m_cluster.choices(typed);
        const OutputFile output("-", OutputFile::Existing::overwrite);
        const size_t count = run_search(m_job, [&](std::string_view text) { output.write(text); });
        if (count == 0) {
            log::info("no place matches{}",
                      ask.at ? "; note that positions are the longitude and then the latitude" : "");
        } else if (m_job.rows.format == RowFormat::table) {
            log::info("{}", data_credit);
        }
    }

private:
    SearchJob m_job;
    std::vector<std::string> m_words;
    std::optional<size_t> m_limit;
    std::optional<std::string> m_columns;
    ClusterArguments m_cluster;
};

} // namespace

CommandEntry search_command() {
    return {"search", "Find places by name or address, or the address at a point", std::make_unique<SearchCommand>()};
}

} // namespace osmdex
