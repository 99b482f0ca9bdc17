#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/strings.hpp"
#include "pipeline/changeset.hpp"
#include "src/commands.hpp"
#include "src/publish_arguments.hpp"
#include "src/store_arguments.hpp"

#include <sstream>

namespace osmdex {
namespace {

/// `ID` or `FIRST-LAST`.
ChangesetRange parse_id_range(const std::string& word) {
    const auto ends = split(word, '-');
    const int64_t first = Options::to_integer(std::string(ends.size() > 2 ? word : ends.front()), 1, UINT32_MAX);
    const int64_t last = Options::to_integer(std::string(ends.back()), first, UINT32_MAX);
    return {static_cast<uint32_t>(first), static_cast<uint32_t>(last)};
}

class ChangesetCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("ID", "", m_ids, "Changesets, ranges such as 100-200, or - for ids on standard input");
        options.value("--sequence", "[NAME=]N", "The changesets of this diff; among several feeds, name its source",
                      [&](const std::string& text) { m_sequence = parse_sequence(text); });
        options.choice<std::optional<Format>>(
            "--format", m_format, {{"json", Format::json}, {"adiff", Format::adiff}, {"html", Format::html}},
            "Print in this format [json, unless they are published]");
        options.flag("--drain", m_drain, "With --queue, exit once the queue is empty");
        options.duration("--timeout", m_timeout, "Give up one request after this long [2m]");
        options.duration("--retry-for", m_patience, "Keep trying a failing request for this long [15s]");
        m_store.declare(options, "The store to read; `osmdex update` may be running on it");
        m_publish.declare(options, "Work on the sequences in this redis:// queue");
    }

    void run() override {
        PublishOptions options = m_publish.publish_options(/*with_service_variables=*/!m_format);
        options.timeout = m_timeout;
        options.patience = m_patience;
        const bool publishes = options.has_target();
        if (m_ids.empty() && !m_sequence) {
            if (m_publish.queue().empty() || !publishes) {
                fail<UsageError>(
                    "name changesets or a --sequence; or, for a worker, --queue with --changesets or --osmcha");
            }
            refuse_typed({"--format"}, "is for printing, which a worker does not do");
            return run_worker({m_store.required_folder(), m_publish.queue(), options, m_drain});
        }
        if (m_drain) {
            fail<UsageError>("--drain is for a worker, which takes no changesets or --sequence");
        }
        refuse_typed({"--queue"}, "is for a worker, which takes no changesets or --sequence");
        if (!publishes) {
            refuse_typed({"--uploads", "--osmcha-token-file"}, "needs --changesets or --osmcha");
        }
        if (publishes && m_format) {
            fail<UsageError>("--format is for printing; publishing writes both ID.json and ID.adiff");
        }
        const OutputFile output("-", OutputFile::Existing::overwrite);
        run_changeset(
            {m_store.required_folder(), chosen_ranges(), m_sequence, options, m_format.value_or(Format::json)},
            [&](std::string_view text) { output.write(text); });
    }

private:
    using Format = ChangesetFormat;

    std::vector<ChangesetRange> chosen_ranges() const {
        std::vector<ChangesetRange> ranges;
        for (const std::string& argument : m_ids) {
            std::istringstream words(argument == "-" ? read_text_file("/dev/stdin") : argument);
            for (std::string word; words >> word;) {
                ranges.push_back(parse_id_range(word));
            }
        }
        return ranges;
    }

    std::vector<std::string> m_ids;
    std::optional<ForSource<int64_t>> m_sequence;
    std::optional<Format> m_format;
    bool m_drain = false;
    Duration m_timeout = PublishOptions().timeout;
    Duration m_patience = PublishOptions().patience;
    StoreArguments m_store;
    PublishArguments m_publish;
};

} // namespace

CommandEntry changeset_command() {
    return {"changeset", "Print or publish the before and after of changesets", std::make_unique<ChangesetCommand>()};
}

} // namespace osmdex
