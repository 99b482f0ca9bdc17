#pragma once

#include "replication/apply.hpp"
#include "store/builder.hpp"
#include "support/feed.hpp"
#include "support/files.hpp"

namespace osmdex {

/// A store that is made and edited through the library, from OPL. Its data is of `test::day(0)`, and a line without a
/// timestamp gets that of its diff.
class SmallStore {
public:
    explicit SmallStore(const std::string& opl, std::optional<Time> keep_history = std::nullopt) {
        const SortedInput data(InputFile::open_all({m_folder.write("base.opl", test::dated(opl, test::day(0)))}));
        {
            StoreBuilder builder(path(), false);
            builder.fill(data, keep_history);
            builder.publish();
        }
        m_store.emplace(path(), Access::write);
    }

    static Time time_of_day(double day) { return parse_time(test::day(day)).value(); }

    std::string path() const { return m_folder.path("store"); }
    const Store& store() const { return *m_store; }

    /// As a feed's next diff, of that day.
    ChangeCounts apply(const std::string& opl, double day) {
        Diff diff = Diff::read(InputFile::open(m_folder.write("diff.opl", test::dated(opl, test::day(day)))));
        const FeedState state{++m_sequence, time_of_day(day)};
        diff.assign_to_feed(m_sequence, state, state);
        StoreEditor editor(store());
        const ChangeCounts counts = apply_diff(std::move(diff), {}, editor);
        store().write([&](Transaction& transaction) { editor.write(transaction); });
        return counts;
    }

    /// The numbers of an object's stored versions, as "1 2 -3", with a minus for a deletion.
    std::string versions_of(ObjectId object) const {
        const Snapshot snapshot(store());
        ObjectReader reader(snapshot);
        std::string text;
        for (const Object& version : reader.versions(object)) {
            text += fmt::format("{}{}{}", text.empty() ? "" : " ", version.visible() ? "" : "-", version.version);
        }
        return text;
    }

private:
    test::TempDir m_folder;
    std::optional<Store> m_store;
    int64_t m_sequence = 0;
};

} // namespace osmdex
