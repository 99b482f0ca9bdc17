#include "changesets/info_source.hpp"
#include "io/osm_reader.hpp"
#include "replication/feed.hpp"
#include "store/retention.hpp"

namespace osmdex {
namespace {

/// The feed lists a changeset when it opens and when it closes, so this reads on from just before the first edit,
/// and keeps about two days of what it has read.
class ChangesetFeed : public InfoSource {
public:
    ChangesetFeed(const std::string& location, Duration timeout, Duration patience)
        : m_feed(location, timeout, patience, Feed::Content::changesets) {}

    void fetch(std::span<const uint32_t> ids, const FirstEdit& first_edit, InfoById& found) override {
        std::vector<std::pair<Time, uint32_t>> wanted;
        for (const uint32_t id : ids) {
            wanted.emplace_back(first_edit(id), id);
        }
        std::ranges::sort(wanted);
        const FeedState newest = m_feed.newest();
        for (const auto& [time, id] : wanted) {
            look_for(id, time, newest);
            if (m_known.contains(id)) {
                found[id] = m_known[id];
            }
        }
    }

private:
    static constexpr Time opening_margin = seconds_per_hour + 60; // it may have stood idle that long before

    void look_for(uint32_t id, Time time, const FeedState& newest) {
        const auto is_closed = [&] { return m_known.contains(id) && m_known[id].is_closed(); };
        if (!is_closed() &&
            (m_next < 0 || time < m_read_from || (time > m_read_to + longest_changeset && m_next <= newest.sequence))) {
            start_at(time, newest);
        }
        while (!is_closed() && m_next <= newest.sequence && m_read_to <= time + longest_changeset + seconds_per_hour) {
            read_next();
        }
    }

    void start_at(Time time, const FeedState& newest) {
        const FeedState before = m_feed.last_before(time - opening_margin, newest);
        m_next = before.sequence;
        // A mirror may have files from before its first state file.
        constexpr int64_t most_steps_back = 1500;
        while (before.time >= time - opening_margin &&
               m_next > std::max<int64_t>(0, before.sequence - most_steps_back) && m_feed.has_diff(m_next - 1)) {
            --m_next;
        }
        m_read_from = time;
        m_read_to = time - opening_margin;
    }

    void read_next() {
        InfoById listed;
        m_feed.read_diff(m_next, m_feed.diff(m_next), [&](const InputFile& input) {
            naming_file(input.name, [&] { listed = read_changeset_infos(input.file); });
        });
        ++m_next;
        for (auto& [id, info] : listed) {
            m_read_to = std::max(m_read_to, parse_time(info.attribute("created_at")).value_or(0));
            m_known[id] = std::move(info);
        }
        const Time keep_from = m_read_to - 2 * longest_changeset;
        while (m_known.size() > 100'000 && parse_time(m_known.begin()->second.attribute("created_at")) < keep_from) {
            m_known.erase(m_known.begin());
            m_read_from = std::max(m_read_from, keep_from + longest_changeset / 2);
        }
    }

    Feed m_feed;
    InfoById m_known;
    int64_t m_next = -1;
    Time m_read_from = 0;
    Time m_read_to = 0;
};

} // namespace

std::unique_ptr<InfoSource> changeset_feed_source(const std::string& location, Duration timeout, Duration patience) {
    return std::make_unique<ChangesetFeed>(location, timeout, patience);
}

} // namespace osmdex
