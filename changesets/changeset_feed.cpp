#include "base/log.hpp"
#include "base/stop.hpp"
#include "changesets/info_source.hpp"
#include "input/osm_reader.hpp"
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
        std::erase_if(m_holes, [&](const auto& hole) { return !read_file(hole.first).has_value(); });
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
            read_next(newest);
        }
    }

    void start_at(Time time, const FeedState& newest) {
        const FeedState before = m_feed.last_before(time - opening_margin, newest);
        m_next = before.sequence;
        // A mirror may have files from before its first state file.
        constexpr int64_t most_steps_back = 1500;
        constexpr int64_t widest_hole = 8;
        const int64_t lowest = before.time >= time - opening_margin ? before.sequence - most_steps_back : m_next;
        for (int64_t earlier = m_next - 1; earlier >= std::max({int64_t{0}, lowest, m_next - widest_hole}); --earlier) {
            m_next = m_feed.has_diff(earlier) ? earlier : m_next;
        }
        m_read_from = time;
        m_read_to = time - opening_margin;
    }

    /// Returns why the file cannot be read, or nothing if it was.
    std::optional<std::string> read_file(int64_t sequence) {
        const auto input = m_feed.fetch_diff(sequence);
        if (!input) {
            return "it is missing";
        }
        InfoById listed;
        try {
            listed = read_changeset_infos(input->file);
        } catch (const Interrupted&) {
            throw;
        } catch (const Error& error) {
            return error.what();
        }
        for (auto& [id, info] : listed) {
            m_read_to = std::max(m_read_to, parse_time(info.attribute("created_at")).value_or(0));
            // A file that filled a hole may be older than one that was read before it.
            if (sequence >= m_next || !m_known[id].is_closed()) {
                m_known[id] = std::move(info);
            }
        }
        return std::nullopt;
    }

    // The planet's feed has holes, and some are never filled. Each file stands alone, so the later ones still hold.
    void read_next(const FeedState& newest) {
        if (const auto fault = read_file(m_next)) {
            if (m_next == newest.sequence) {
                fail<Outage>("file {} of {} cannot be read yet: {}", m_next, m_feed.name(), *fault);
            }
            log::warning("file {} of {} is passed over ({}); a changeset that only it lists will lack its comment",
                         m_next, m_feed.name(), *fault);
            m_holes[m_next] = m_read_to;
        }
        ++m_next;
        const Time keep_from = m_read_to - 2 * longest_changeset;
        std::erase_if(m_holes, [&](const auto& hole) { return hole.second < keep_from; });
        while (m_known.size() > 100'000 && parse_time(m_known.begin()->second.attribute("created_at")) < keep_from) {
            m_known.erase(m_known.begin());
            m_read_from = std::max(m_read_from, keep_from + longest_changeset / 2);
        }
    }

    Feed m_feed;
    InfoById m_known;
    std::map<int64_t, Time> m_holes; ///< files to try again, with `m_read_to` as it was there
    int64_t m_next = -1;
    Time m_read_from = 0;
    Time m_read_to = 0;
};

} // namespace

std::unique_ptr<InfoSource> changeset_feed_source(const std::string& location, Duration timeout, Duration patience) {
    return std::make_unique<ChangesetFeed>(location, timeout, patience);
}

} // namespace osmdex
