#include "pipeline/store_care.hpp"

#include "base/log.hpp"
#include "store/builder.hpp"
#include "store/compaction.hpp"
#include "store/migration.hpp"

namespace osmdex {

uint64_t run_store_check(const Path& folder) {
    const Store store(folder, Access::read);
    const Snapshot snapshot(store);
    progress().begin("checking the files");
    snapshot.check_files();

    progress().begin("checking the objects", snapshot.total_versions());
    for (const Type type : all_types) {
        uint64_t found = 0;
        scan<uint64_t>(
            snapshot, type, [](uint64_t& count, std::span<const Object> versions) { count += versions.size(); },
            [&](uint64_t& count) {
                progress().advance(count);
                found += std::exchange(count, 0);
            });
        if (found != snapshot.version_count(type)) {
            fail_as_damaged(store.folder().manifest().data,
                            fmt::format("has {} versions of {}s, and should have {}", found, name_of(type),
                                        snapshot.version_count(type)));
        }
    }
    return snapshot.size_on_disk();
}

SizeChange run_store_compact(const Path& folder) {
    const Store store(folder, Access::write);
    const uint64_t before = Snapshot(store).size_on_disk();
    compact(store);
    return {before, Snapshot(store).size_on_disk()};
}

bool run_store_migrate(const Path& folder) {
    // A store that is up to date needs no lock, so its follower may be running.
    return StoreFolder(folder, Access::read).manifest().format != StoreFolder::current_format &&
           migrate(StoreFolder(folder, Access::write));
}

uint32_t run_store_backup(const Path& folder, const Path& destination, bool replace) {
    if (destination.string().contains("://")) {
        fail<UsageError>("a backup goes to a folder; to keep it at {}, copy that folder there", destination.string());
    }
    const Store store(folder, Access::read);
    if (std::error_code ignored; std::filesystem::equivalent(folder, destination, ignored)) {
        fail<UsageError>("{} is the store itself; name another folder for the backup", destination.string());
    }
    const Snapshot snapshot(store);
    const bool is_new_folder = !std::filesystem::exists(destination);
    const StoreBuilder target(destination, replace);
    if (is_new_folder) {
        using std::filesystem::perms;
        permissions(destination, std::filesystem::status(folder).permissions() | perms::owner_all);
    }
    const bool replaces_a_store = target.folder().has_store();
    target.folder().require_room(snapshot.size_on_disk(), "making");
    const NewDatabase backup(target.folder(), store.folder().manifest().data);
    progress().begin("copying");
    backup.write([&](Transaction& transaction) {
        transaction.replace_all([&](const AppendEntry& append) { snapshot.copy_tables(Table::nodes, append); });
    });
    backup.publish();
    if (replaces_a_store) {
        log::info("replaced the store in {} with a copy of the one in {}", destination.string(), folder.string());
    }
    return snapshot.state().commit;
}

} // namespace osmdex
