#include "src/command_line.hpp"

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace osmdex {
namespace {

std::string variable_for(const CLI::Option& option) {
    std::string name = "OSMDEX_" + option.get_lnames().at(0);
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == '-' ? '_' : std::toupper(c); });
    return name;
}

/// What follows a mistyped option's name may be a secret.
std::string name_alone(const std::string& text) {
    return text.substr(0, text.find_first_of("=: \t"));
}

struct CommonOptions {
    log::Level level = log::Level::info;
    size_t threads = 0;
    std::string config;

    void declare(Options& options) {
        using log::Level;
        options.group("General");
        options.text("--config", "FILE", config, "Read options from lines such as `index = osm`");
        options.integer("--threads", threads, 1, 4096, "Use at most this many cores [all]");
        options.value("--memory", "SIZE", "The heap for sorting, caches and batches; the rest goes to disk [2GB]",
                      [](const std::string& text) {
                          if (parse_size(text) < parse_size("16MB")) {
                              fail<UsageError>("it must be at least 16MB");
                          }
                          Context::process_default().limit_memory(parse_size(text));
                      });
        options.choice(
            "--log-level", level,
            {{"debug", Level::debug}, {"info", Level::info}, {"warning", Level::warning}, {"error", Level::error}},
            "The least important messages to show [info]");
    }
};

void set_if_unset(CLI::Option& option, const std::vector<std::string>& values, const std::string& source) {
    try {
        if (option.count() == 0) {
            option.add_result(values)->run_callback();
        }
    } catch (const std::exception& error) {
        fail<UsageError>("{}: {}", source, error.what());
    }
}

void apply_environment(CLI::App& command) {
    const auto has_variable = [&](CLI::Option* option) {
        return option->nonpositional() && option != command.get_help_ptr();
    };
    for (CLI::Option* option : command.get_options(has_variable)) {
        if (const auto value = environment(variable_for(*option).c_str())) {
            set_if_unset(*option, {*value}, variable_for(*option));
        }
    }
}

/// Where the quote that opens at `start` is closed. A backslash escapes the character after it.
std::optional<size_t> end_of_quote(std::string_view text, size_t start) {
    for (size_t at = start + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == text[start]) {
            return at;
        }
    }
    return std::nullopt;
}

/// A comment begins with a `#` that follows a space and is not between quotes. CLI11 would take any `#` for one, as
/// in `colour="#ff0000"`.
std::string_view without_comment(std::string_view line) {
    for (size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '#' && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t')) {
            return trim(line.substr(0, at));
        }
        // An apostrophe inside a word, as in Sally's, opens no quote.
        const bool starts_word = at == 0 || std::string_view(" \t=~(,").contains(line[at - 1]);
        if (starts_word && (line[at] == '"' || line[at] == '\'')) {
            at = end_of_quote(line, at).value_or(at);
        }
    }
    return line;
}

/// CLI11 takes off a value's first and last quote even if they are no pair, as in `"addr:street"="Main Street"`. Such a
/// value gets a pair for it to take off.
std::string with_quoted_value(std::string_view line) {
    const size_t equals = line.find('=');
    const std::string_view value = equals != std::string_view::npos ? trim(line.substr(equals + 1)) : "";
    const bool has_quotes_of_its_own =
        value.starts_with('"') && end_of_quote(value, 0).value_or(value.size()) + 1 < value.size();
    return has_quotes_of_its_own ? fmt::format("{}='{}'", line.substr(0, equals), value) : std::string(line);
}

/// One file can serve all commands: each takes the options it knows, and those of a section with its name.
void apply_config(const std::string& path, CLI::App& program, CLI::App& command) {
    std::stringstream text;
    const std::string content = read_text_file(path);
    for (const std::string_view line : split(content, '\n')) {
        text << with_quoted_value(without_comment(line)) << '\n';
    }
    CLI::ConfigTOML format;
    format.comment('\n');
    format.arrayDelimiter('\n')->arrayBounds('\x01', '\x02'); // a value is never a list
    auto items = format.from_config(text);
    std::stable_partition(items.begin(), items.end(),
                          [](const CLI::ConfigItem& item) { return !item.parents.empty(); });
    for (const CLI::ConfigItem& item : items) {
        std::string name = "--" + item.name;
        std::ranges::replace(name, '_', '-');
        if (item.name == "++" || item.name == "--") { // CLI11's marks around a section
            continue;
        }
        const auto takers = program.get_subcommands([&](CLI::App* other) {
            return (item.parents.empty() || item.parents == std::vector{other->get_name()}) &&
                   other->get_option_no_throw(name) != nullptr;
        });
        if (takers.empty()) {
            fail<UsageError>("{}: \"{}\" is not an option; write lines such as `index = osm`", path,
                             name_alone(item.fullname()));
        }
        if (std::ranges::find(takers, &command) != takers.end()) {
            set_if_unset(*command.get_option(name), item.inputs, path);
        }
    }
}

} // namespace

void Options::flag(const std::string& name, bool& target, const std::string& help) {
    m_command->add_flag(name, target, help)->group(m_group);
}

void Options::flag(const std::string& name, std::optional<bool>& target, const std::string& help) {
    m_command->add_flag_function(name, [&target](int64_t count) { target = count > 0; }, help)->group(m_group);
}

void Options::value(const std::string& name, const std::string& placeholder, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    const auto named_take = [name, take](const std::string& text) {
        try {
            take(text);
        } catch (const UsageError& error) {
            fail<UsageError>("{}: {}", name.substr(name.find("--")), error.what());
        }
    };
    m_command->add_option_function<std::string>(name, named_take, help)->type_name(placeholder)->group(m_group);
}

void Options::text(const std::string& name, const std::string& placeholder, std::string& target,
                   const std::string& help) {
    value(name, placeholder, help, [&target](const std::string& given) { target = given; });
}

void Options::duration(const std::string& name, Duration& target, const std::string& help) {
    value(name, "DURATION", help, [&target](const std::string& given) { target = parse_duration(given); });
}

void Options::pick(const std::string& name, const std::vector<std::string>& words, const std::string& help,
                   const std::function<void(size_t)>& take) {
    value(name, fmt::format("{}", fmt::join(words, "|")), help, [words, take](const std::string& given) {
        const auto found = std::ranges::find(words, lower_case(given));
        if (found == words.end()) {
            fail<UsageError>("\"{}\" is not one of {}", given, fmt::join(words, ", "));
        }
        take(static_cast<size_t>(found - words.begin()));
    });
}

void Options::list(const std::string& name, const std::string& placeholder, std::vector<std::string>& target,
                   const std::string& help) {
    CLI::Option* option = m_command->add_option(name, target, help)->type_name(placeholder);
    if (option->nonpositional()) {
        option->allow_extra_args(false)->group(m_group);
    }
}

int64_t Options::to_integer(const std::string& text, int64_t least, int64_t most) {
    const auto number = parse_number<int64_t>(trim(text));
    if (!number || *number < least || *number > most) {
        fail<UsageError>("\"{}\" is not a whole number from {} to {}", text, least, most);
    }
    return *number;
}

void Command::refuse_typed(const std::vector<std::string>& options, std::string_view reason) const {
    for (const std::string& option : options) {
        if (typed.contains(option)) {
            fail<UsageError>("{} {}", option, reason);
        }
    }
}

void Command::require_typed(const std::string& option, bool is_set) const {
    if (is_set && !typed.contains(option)) {
        fail<UsageError>("{} is for one run, so it must be on the command line, and not in a variable or a config file",
                         option);
    }
}

Command* parse_command_line(int argc, const char* const* argv, const std::vector<CommandEntry>& commands) {
    CLI::App program("OpenStreetMap in Elasticsearch or OpenSearch.", "osmdex");
    program.set_version_flag("--version", "osmdex " OSMDEX_VERSION);
    program.require_subcommand(0, 1);
    program.footer("Each option can also come from a variable: OSMDEX_LOG_LEVEL for --log-level, and so on.");
    program.get_formatter()->column_width(34);
    CommonOptions common;
    for (const CommandEntry& entry : commands) {
        Options options(*program.add_subcommand(entry.name, entry.summary));
        entry.command->declare(options);
        common.declare(options);
    }
    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        program.exit(request);
        return nullptr;
    } catch (const CLI::ExtrasError&) {
        fail<UsageError>("\"{}\" is not a command or an option here", name_alone(program.remaining(true).at(0)));
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    if (program.get_subcommands().empty()) {
        throw UsageError("name a command");
    }
    CLI::App& chosen = *program.get_subcommands().front();
    Command& command = *std::ranges::find(commands, chosen.get_name(), &CommandEntry::name)->command;
    for (const CLI::Option* option : chosen.parse_order()) {
        command.typed.insert(option->get_name());
    }
    apply_environment(chosen);
    if (!common.config.empty()) {
        apply_config(common.config, program, chosen);
    }
    log::show_from(common.level);
    limit_threads(common.threads);
    return &command;
}

} // namespace osmdex
