// The manual against the program: its commands run, its links lead somewhere, and it names the options that exist.

#include "changesets/fixture.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <regex>

namespace osmdex::test {
namespace {

/// The first group of each match.
Args captures_in(const std::string& text, const std::string& pattern) {
    const std::regex expression{pattern};
    return {std::sregex_token_iterator{text.begin(), text.end(), expression, 1}, std::sregex_token_iterator{}};
}

struct ManualPage {
    std::filesystem::path path;
    std::string prose; ///< All that is outside the fenced blocks.
    Args code;         ///< The lines of those blocks, joined where one ends in a backslash.
    Args commands;     ///< Those that run osmdex in an `sh` block. A `console` block is for what cannot run in a test.

    explicit ManualPage(std::filesystem::path file) : path{std::move(file)} {
        std::optional<std::string> language;
        for (const auto& line : split(std::regex_replace(read_file(path), std::regex{R"(\\\n *)"}, ""))) {
            if (line.starts_with("```")) {
                language = language ? std::nullopt : std::optional{line.substr(3)};
            } else if (!language) {
                prose.append(line).append("\n");
            } else {
                code.push_back(line);
                if (language == "sh" && line.starts_with("osmdex ")) {
                    commands.push_back(line.substr(0, line.find(" # ")));
                }
            }
        }
    }

    std::string name() const { return path.filename(); }

    /// As GitHub makes them from the headings.
    Args anchors() const {
        Args found = captures_in("\n" + prose, "\n#+ (.*)");
        for (auto& anchor : found) {
            std::erase_if(anchor, [](unsigned char c) { return std::ispunct(c) != 0 && c != '-' && c != '_'; });
            std::ranges::transform(anchor, anchor.begin(),
                                   [](unsigned char c) { return c == ' ' ? '-' : std::tolower(c); });
        }
        return found;
    }
};

std::vector<ManualPage> manual_pages() {
    std::vector<ManualPage> pages;
    for (const char* folder : {OSMDEX_SOURCE_DIR, OSMDEX_SOURCE_DIR "/docs"}) {
        for (const auto& entry : std::filesystem::directory_iterator{folder}) {
            if (entry.path().extension() == ".md") {
                pages.emplace_back(entry.path());
            }
        }
    }
    return pages;
}

TEST(Manual, EveryLinkLeadsSomewhere) {
    int links = 0;
    for (const auto& page : manual_pages()) {
        for (const auto& link : captures_in(page.prose, R"(\]\((?!https?:)([^)]+)\))")) {
            SCOPED_TRACE(page.name() + " links to " + link);
            const Args parts = split(link, '#');
            const auto target = parts.at(0).empty() ? page.path : page.path.parent_path() / parts.at(0);
            if (!std::filesystem::exists(target)) {
                ADD_FAILURE() << "there is no such file";
            } else if (parts.size() > 1) {
                EXPECT_THAT(ManualPage{target}.anchors(), testing::Contains(parts[1]));
            }
            ++links;
        }
    }
    EXPECT_GT(links, 50);
}

TEST(Manual, NamesAllOptionsAndNoOthers) {
    const std::string option = "(--[a-z][a-z-]*)";
    std::string help = run_osmdex({"--help"}).out;
    const Args commands = captures_in(help, "\n  ([a-z]+) ");
    for (const auto& command : commands) {
        help += run_osmdex({command, "--help"}).out;
    }
    const Args declared = captures_in(help, "\n  (?:-.,)?" + option);
    const std::set<std::string> existing(declared.begin(), declared.end());
    const Args of_benchmarks = captures_in(read_file(OSMDEX_SOURCE_DIR "/bench/__main__.py"), option);

    // Code that begins with the name of another program has that program's options.
    const std::regex is_ours{fmt::format("^-|(^| )osmdex |^({}) ", fmt::join(commands, "|"))};
    std::set<std::string> undocumented = existing;
    for (const auto& page : manual_pages()) {
        for (const auto& code : page.code + captures_in(page.prose, "`([^`]+)`")) {
            if (page.name() == "CONTRIBUTING.md" || !std::regex_search(code, is_ours)) {
                continue;
            }
            for (const auto& name : captures_in(code, option)) {
                undocumented.erase(name);
                EXPECT_TRUE(existing.contains(name) ||
                            (page.name() == "performance.md" && std::ranges::contains(of_benchmarks, name)))
                    << page.name() << " names " << name << ", which no command has";
            }
        }
    }
    EXPECT_GT(existing.size(), 50);
    EXPECT_THAT(undocumented, testing::IsEmpty());
}

/// Has something for each of the manual's queries, in Monaco and in Andorra.
constexpr const char* manual_map = R"(
n1 v1 c1 i1 uann x7.423 y43.730
n2 v1 c1 i1 uann x7.426 y43.730
n3 v1 c1 i1 uann x7.426 y43.740
n4 v1 c1 i1 uann x7.423 y43.740
n5 v1 c1 i1 uann Tamenity=cafe,cuisine=pizza;regional,ele=12 x7.4247 y43.7385
n6 v1 c1 i1 uann Tamenity=school x1.52 y42.50
n7 v1 c1 i1 uann x1.53 y42.51
w1 v1 c1 i1 uann Tbuilding=yes,leisure=garden,name=Mus%e9%e%20%Oc%e9%anographique Nn1,n2,n3,n4,n1
w2 v1 c1 i1 uann Thighway=primary Nn6,n7
)";

/// A reader of one page: a folder with small files under the names that the manual uses, and local services.
class ManualReader {
public:
    ManualReader(std::string index, const TestBucket& bucket) : m_index{std::move(index)}, m_bucket{bucket.location()} {
        const std::string extract = read_file(m_feed.extract(manual_map));
        for (const char* name : {"monaco.osm.pbf", "malta.osm.pbf", "andorra.osm.pbf"}) {
            m_folder.write(name, extract);
        }
        write_osm(m_folder.path("andorra.osh.pbf"),
                  dated(manual_map, "2010-01-01T00:00:00Z") +
                      "w2 v2 c2 i2 ubob t2017-06-01T00:00:00Z Thighway=secondary Nn6,n7\n");
        std::filesystem::copy(OSMDEX_SOURCE_DIR "/examples", m_folder.path("examples"));
        m_folder.write("ids.txt", "46698448\n46698450\n");

        std::filesystem::create_directory(m_folder.path("bin"));
        std::filesystem::create_symlink(OSMDEX_BINARY, m_folder.path("bin/osmdex"));
        m_environment.insert({{"PATH", m_folder.path("bin:") + environment_variable("PATH")},
                              {"OSMDEX_URL", cluster_url()},
                              {"OSMDEX_INDEX", m_index},
                              {"OSMDEX_SOURCE", m_feed.url()},
                              {"OSMDEX_OSM_API", "none"}});
    }

    void run(const std::string& written) {
        SCOPED_TRACE(written);
        const std::string command = with_stand_ins(written);
        for (const auto& address : captures_in(command, R"((\w+://[^ ]+))")) {
            ASSERT_TRUE(address == m_feed.url() || address == m_queue || address.starts_with(m_bucket))
                << address << " needs a local stand-in";
        }
        const auto has = [&](const char* text) { return command.contains(text); };
        if (has("osmdex update")) {
            publish_diff();
        }
        if (has("osmdex update") && has("--queue")) {
            redis({"DEL", pending_sequences, last_sequence, "osmdex:claims", "osmdex:waiting:changesets"});
        }

        Process process = start(command);
        const bool is_worker = has("osmdex changeset") && has("--queue") && !has("--drain");
        if (is_worker || has("--follow")) {
            const auto says = [&](const char* text) { return process.err().contains(text); };
            EXPECT_TRUE(eventually([&] {
                return says("error:") || (is_worker ? redis({"GET", last_sequence}) == fmt::format("{}\n", m_diffs)
                                                    : says("applied") && outputs_are_current(command));
            })) << process.err();
            process.signal(SIGTERM);
        }
        const Outcome outcome = process.wait();
        ASSERT_TRUE(succeeded(outcome));
        EXPECT_THAT(outcome.err,
                    testing::Not(testing::ContainsRegex(" 0 hits|nothing matches|no place matches|published 0")));
        for (const auto& output : captures_in(command, R"( (?:>|-o|--changesets) ([\w.-]+)(?: |$))")) {
            EXPECT_FALSE(std::filesystem::is_empty(m_folder.path(output))) << output;
        }
    }

private:
    static constexpr const char* pending_sequences = "adiff-service:pending_replications_sorted";
    static constexpr const char* last_sequence = "adiff-service:state";

    std::string with_stand_ins(std::string command) const {
        const std::map<std::string, std::string> stand_ins{{"https://planet.openstreetmap.org/[^ ]+", m_feed.url()},
                                                           {"s3://my-bucket", m_bucket},
                                                           {"redis://localhost(?= |$)", m_queue},
                                                           {"--index ", "--index " + m_index + "-"},
                                                           {"--sequence [0-9]+", "--sequence 1"}};
        for (const auto& [pattern, local] : stand_ins) {
            command = std::regex_replace(command, std::regex{pattern}, local);
        }
        return command;
    }

    /// The first has the changesets that the manual asks for.
    void publish_diff() {
        const int changeset = 46'698'448 + 10 * m_diffs++;
        m_feed.publish(fmt::format("n5 v{0} c{1} i1 uann Tamenity=cafe,ref={0} x7.4247 y43.7385\n"
                                   "n6 v{0} c{2} i1 uann Tamenity=school,ref={0} x1.52 y42.50",
                                   m_diffs + 1, changeset, changeset + 2));
    }

    Process start(const std::string& command) const {
        return Process{{"bash", "-c", "cd \"$0\" && exec " + command, m_folder.path()}, m_environment};
    }

    /// Of the outputs that this `update` runs; the store also remembers those of earlier ones.
    bool outputs_are_current(const std::string& update) const {
        const std::string store = captures_in(update, "--store ([^ ]+)").at(0);
        const Json cursors = Json::parse(start("osmdex status --json --store " + store).wait().out).at("cursors");
        return std::ranges::all_of(Args{"index"} + captures_in(update, "--(changesets|queue) "), [&](const auto& name) {
            return !cursors.contains(name) || cursors.at(name).at("behind") == 0;
        });
    }

    std::string redis(const Args& command) const { return run_tool(Args{"redis-cli", "-u", m_queue} + command); }

    std::string m_index;
    std::string m_bucket;
    std::string m_queue = environment_variable("OSMDEX_TEST_REDIS_URL") + "/15";
    Environment m_environment = TestBucket::settings();
    TempDir m_folder;
    Mirror m_feed;
    int m_diffs = 0;
};

using ServerManual = ServerTest;

TEST_F(ServerManual, EveryCommandRunsAsWritten) {
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_REDIS_URL");
    SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
    const TestBucket bucket;
    const auto follow = [&](const ManualPage& page, const std::string& index) {
        SCOPED_TRACE(page.name());
        ManualReader reader{index, bucket};
        if (page.commands.front().starts_with("osmdex query") || page.name() == "search.md") {
            reader.run("osmdex import monaco.osm.pbf");
        }
        for (const auto& command : page.commands) {
            ASSERT_NO_FATAL_FAILURE(reader.run(command));
        }
    };
    // Side by side, as most of the time goes on waiting for the servers. So only one page may use the queue.
    std::vector<std::future<void>> readers;
    for (const auto& page : manual_pages()) {
        if (!page.commands.empty()) {
            readers.push_back(
                std::async(std::launch::async, follow, page, alias(fmt::format("page{}", readers.size()))));
        }
    }
    std::ranges::for_each(readers, &std::future<void>::get);
    EXPECT_GE(readers.size(), 6);
}

} // namespace
} // namespace osmdex::test
