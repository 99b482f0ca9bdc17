#include "base/error.hpp"
#include "base/log.hpp"
#include "pipeline/store_care.hpp"
#include "src/commands.hpp"
#include "src/report.hpp"
#include "src/store_arguments.hpp"

namespace osmdex {
namespace {

constexpr auto action_names = "check, compact, migrate or backup";

class StoreCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("ACTION", "", m_arguments, fmt::format("{}; then, for backup, the folder to write", action_names));
        options.flag("--replace", m_replace, "Let backup replace an earlier one in that folder");
        m_store.declare(options, "The store; check and backup also work while `osmdex update` runs");
    }

    void run() override {
        const std::string action = m_arguments.empty() ? "" : m_arguments[0];
        if (!std::ranges::contains(std::array{"check", "compact", "migrate", "backup"}, action)) {
            fail<UsageError>("name an action: {}", action_names);
        }
        if (action == "backup" && (m_arguments.size() != 2 || m_arguments[1].empty())) {
            fail<UsageError>("name one folder for the backup, as in `osmdex store backup DEST --store DIR`");
        }
        if (action != "backup") {
            refuse_typed({"--replace"}, "is for backup");
            if (m_arguments.size() > 1) {
                fail<UsageError>("{} takes no \"{}\"; name the store with --store DIR", action, m_arguments[1]);
            }
        }
        ProgressDisplay display;
        const std::string outcome = perform(action, m_store.required_folder());
        display.close();
        log::info("the store in {} {}", m_store.folder, outcome);
    }

private:
    /// The result completes "the store ...".
    std::string perform(const std::string& action, const Path& folder) const {
        if (action == "check") {
            return fmt::format("is whole: all {} were checked", format_size(run_store_check(folder)));
        }
        if (action == "compact") {
            const SizeChange size = run_store_compact(folder);
            return fmt::format("went from {} to {}", format_size(size.before), format_size(size.after));
        }
        if (action == "migrate") {
            return run_store_migrate(folder) ? "is migrated" : "already has the current format";
        }
        const uint32_t commit = run_store_backup(folder, m_arguments[1], m_replace);
        return fmt::format("is backed up to {}, as of commit {}", m_arguments[1], commit);
    }

    std::vector<std::string> m_arguments;
    bool m_replace = false;
    StoreArguments m_store;
};

} // namespace

CommandEntry store_command() {
    return {"store", "Check, compact, migrate or back up a store", std::make_unique<StoreCommand>()};
}

} // namespace osmdex
