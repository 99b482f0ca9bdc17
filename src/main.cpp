#include "base/log.hpp"
#include "base/stop.hpp"
#include "src/commands.hpp"

int main(int argc, char** argv) {
    using namespace osmdex;
    constexpr int exit_failure = 1;
    constexpr int exit_bad_usage = 2;
    try {

        std::vector<CommandEntry> commands;
        for (const auto make :
             {import_command, export_command, update_command, changeset_command, status_command, store_command,
              indices_command, query_command, search_command, stats_command, serve_command}) {
            commands.push_back(make());
        }
        if (Command* command = parse_command_line(argc, argv, commands)) {
            stop_on_signals();
            command->run();
        }
        return 0;
    } catch (const UsageError& error) {
        log::error("{} (see --help)", error.what());
        return exit_bad_usage;
    } catch (const std::exception& error) {
        log::error("{}", error.what());
        return exit_failure;
    }
}
