#pragma once

#include "base/units.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace osmdex {

/// Declares one command's options. It keeps CLI11, which is slow to compile, in one source file, and gives every
/// option its OSMDEX_* variable.
class Options {
public:
    explicit Options(CLI::App& command) : m_command(&command) {}

    /// The heading in the help for the options that follow.
    void group(const std::string& heading) { m_group = heading; }

    void flag(const std::string& name, bool& target, const std::string& help);

    /// A flag that can also be turned off, with `--name=false`.
    void flag(const std::string& name, std::optional<bool>& target, const std::string& help);

    /// `take` gets the value, and throws UsageError if it is bad.
    void value(const std::string& name, const std::string& placeholder, const std::string& help,
               const std::function<void(const std::string&)>& take);

    void text(const std::string& name, const std::string& placeholder, std::string& target, const std::string& help);
    void duration(const std::string& name, Duration& target, const std::string& help);

    template <typename Target>
    void integer(const std::string& name, Target& target, int64_t least, int64_t most, const std::string& help) {
        value(name, "N", help,
              [&target, least, most](const std::string& text) { target = to_integer(text, least, most); });
    }

    /// One of several words, each of which stands for a value.
    template <typename Value>
    void choice(const std::string& name, Value& target, const std::vector<std::pair<std::string, Value>>& choices,
                const std::string& help) {
        std::vector<std::string> words;
        words.reserve(choices.size());
        for (const auto& [word, meaning] : choices) {
            words.push_back(word);
        }
        pick(name, words, help, [&target, choices](size_t chosen) { target = choices[chosen].second; });
    }

    /// An option that may be repeated or, if `name` has no dashes, the arguments that are not options.
    void list(const std::string& name, const std::string& placeholder, std::vector<std::string>& target,
              const std::string& help);

    static int64_t to_integer(const std::string& text, int64_t least, int64_t most);

private:
    void pick(const std::string& name, const std::vector<std::string>& words, const std::string& help,
              const std::function<void(size_t)>& take);

    CLI::App* m_command;
    std::string m_group = "Options";
};

class Command {
public:
    virtual ~Command() = default;
    virtual void declare(Options& options) = 0;
    /// Throws unless all the work is done.
    virtual void run() = 0;

    /// The long names of the options on the command line itself, as against those from variables and files.
    std::set<std::string> typed;

protected:
    /// Throws UsageError if one of the options was typed, as it would have no effect. `reason` follows its name.
    /// Variables and config files serve many commands, so what they set may go unused.
    void refuse_typed(const std::vector<std::string>& options, std::string_view reason) const;

    /// Throws UsageError if an option that deletes or adds data is set, but by a variable or a config file.
    void require_typed(const std::string& option, bool is_set) const;
};

struct CommandEntry {
    std::string name;
    std::string summary;
    std::unique_ptr<Command> command;
};

/// Sets the options of the command that the arguments name, and returns it; or prints help and returns null.
/// Throws UsageError.
Command* parse_command_line(int argc, const char* const* argv, const std::vector<CommandEntry>& commands);

} // namespace osmdex
