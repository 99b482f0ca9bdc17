#include "replication/feed_matching.hpp"

#include "base/algorithms.hpp"
#include "replication/edit_survey.hpp"
#include "replication/region_filter.hpp"
#include "store/settings.hpp"

namespace osmdex {
namespace {

/// Surveys diffs backwards from `last` to `first`, until it has seen enough.
void survey_feed(Feed& feed, int64_t first, int64_t last, EditSurvey& survey) {
    constexpr int64_t most_diffs = 50;

    for (int64_t sequence = last; sequence >= std::max(last - most_diffs, first); --sequence) {
        auto input = feed.fetch_diff(sequence);
        if (!input) {
            return;
        }
        Diff diff;
        feed.read_diff(sequence, std::move(*input), [&](const InputFile& file) { diff = Diff::read(file); });
        // When the diff's period begins matters only if some of its objects may be from before that.
        const auto is_old = [&](const Object& change) { return change.timestamp < diff.newest_edit - seconds_per_day; };
        const auto before =
            sequence > 0 && std::ranges::any_of(diff.objects(), is_old) ? feed.state(sequence - 1) : std::nullopt;
        if (survey.needs_times()) {
            diff.state = feed.state(sequence);
        }
        survey.add(diff, before ? before->time : 0);
        if (survey.has_seen_enough()) {
            return;
        }
    }
}

SourceNumbers without(SourceNumbers sources, const SourceNumbers& others) {
    std::erase_if(sources, [&](uint32_t source) { return std::ranges::contains(others, source); });
    return sources;
}

class FeedMatcher {
public:
    FeedMatcher(const Store& store, Feed& feed, const FeedClaim& claim)
        : m_store(store), m_feed(feed), m_claim(claim), m_has_region(read_region(m_store.base()).has_value()) {}

    FeedMatch match() {
        const SourceNumbers known = sources_known_to_follow(sources(), m_feed.name());
        if (!m_claim.named.empty()) {
            check_named(without(m_claim.named, known));
            return {.sources = m_claim.named, .is_named = true};
        }
        FeedMatch match = known.empty() ? match_by_edits() : with_feedless_sources(known);
        const SourceNumbers fitting = std::exchange(match.sources, without(match.sources, m_claim.spoken_for));
        if (match.sources.empty()) {
            fail<Refusal>("{} is a feed for {}, which this run gives another; a source follows one feed, so import "
                          "each region from a file of its own",
                          m_feed.name(), sources().names_of(fitting));
        }
        return match;
    }

private:
    const Sources& sources() const { return m_store.state.sources; }
    void survey() { survey_feed(m_feed, 0, m_feed.newest().sequence, m_survey); }

    std::string how_to_name() const {
        return fmt::format("--source {}={}", sources().size() == 1 ? sources()[0].name : "NAME", m_feed.name());
    }

    void check_named(const SourceNumbers& named) {
        if (named.empty() || m_claim.force || m_has_region) {
            return;
        }
        survey();
        const auto verdict = m_survey.verdict();
        const SourceNumbers fitting = without(verdict.sources, sources_known_to_follow(sources(), m_feed.name()));
        const bool fits_only_others = !fitting.empty() && fitting == verdict.sources && verdict.rivals.empty() &&
                                      !verdict.reaches_beyond && without(fitting, m_claim.named) == fitting;
        if (fits_only_others && !m_survey.is_planet()) {
            fail<Refusal>(
                "the last edits of {} lie in {}, rather than in {}; add --force if it is its feed all the same",
                m_feed.name(), sources().names_of(fitting), sources().names_of(named));
        }
        for (const uint32_t source : named) {
            if (m_survey.edits() > 0 && m_survey.edits_in(source) == 0 && !m_survey.is_planet()) {
                fail<Refusal>("none of the last edits of {} lies in {}; add --force if it is its feed all the same",
                              m_feed.name(), sources().numbered(source).name);
            }
        }
    }

    /// A feed that is known to serve some sources may also serve those that have none yet.
    FeedMatch with_feedless_sources(SourceNumbers served) {
        const SourceNumbers feedless = without(sources().following(""), m_claim.spoken_for);
        if (!feedless.empty()) {
            survey();
            const auto verdict = m_survey.verdict();
            const SourceNumbers fitting = verdict.rivals.empty() ? verdict.sources : SourceNumbers{};
            std::ranges::set_intersection(feedless, m_survey.is_planet() ? feedless : fitting,
                                          std::back_inserter(served));
            sort_unique(served);
        }
        return {served};
    }

    FeedMatch match_by_edits() {
        survey();
        if (m_survey.is_planet()) {
            if (!m_has_region) {
                refuse_planet(m_feed.name());
            }
            return {.sources = sources().numbers(), .is_planet = true};
        }
        const auto verdict = m_survey.verdict();
        // With --region, the feed is meant to be a wider one, most of whose edits lie elsewhere.
        if (verdict.reaches_beyond && !m_has_region) {
            refuse_foreign_feed(verdict);
        }
        if (verdict.sources.empty() && sources().size() == 1) {
            return {.sources = sources().numbers(), .is_confirmed = false};
        }
        if (verdict.sources.empty()) {
            fail<Outage>("{} has no edits yet that tell which source it is for; name one of {} with {}", m_feed.name(),
                         sources().names_of(sources().numbers()), how_to_name());
        }
        if (!verdict.rivals.empty()) {
            fail<Refusal>("the edits of {} lie in {}, but also in {}; say which it is for with {}", m_feed.name(),
                          sources().names_of(verdict.sources), sources().names_of(verdict.rivals), how_to_name());
        }
        return {verdict.sources};
    }

    [[noreturn]] void refuse_foreign_feed(const EditSurvey::Verdict& verdict) const {
        if (verdict.sources.empty()) {
            fail<Refusal>("{} fits no source: none of its last edits lies in {}; check --source or, for a wider feed, "
                          "give --region",
                          m_feed.name(), sources().names_of(sources().numbers()));
        }
        fail<Refusal>("some edits of {} lie in {}, but many lie elsewhere; for a wider feed give --region or, to take "
                      "all of its edits, {}",
                      m_feed.name(), sources().names_of(verdict.sources), how_to_name());
    }

    StoreEditor m_store; ///< is only read
    Feed& m_feed;
    const FeedClaim& m_claim;
    bool m_has_region;
    EditSurvey m_survey{m_store};
};

} // namespace

SourceNumbers sources_known_to_follow(const Sources& sources, const std::string& feed_url) {
    SourceNumbers known;
    for (const Source& source : sources) {
        if (source.feed_url == feed_url || source.header_url == feed_url) {
            known.push_back(source.number);
        }
    }
    return known;
}

FeedMatch match_feed(const Store& store, Feed& feed, const FeedClaim& claim) {
    return FeedMatcher(store, feed, claim).match();
}

bool has_missed_edits(const Store& store, Feed& feed, const FeedState& newest, const Source& source) {
    if (source.sequence_time <= source.file_time) {
        return false; // no feed has moved it on
    }
    if (!source.is_feed_confirmed) {
        return true;
    }
    StoreEditor unwritten(store);
    EditSurvey survey(unwritten);
    const FeedState last_had = feed.last_before(source.sequence_time + 1, newest);
    if (last_had.time <= source.sequence_time) {
        survey_feed(feed, feed.last_before(source.file_time + 1, newest).sequence + 1, last_had.sequence, survey);
    }
    // Some are missing from the right feed too: an extract's diff leaves out what was made and deleted within its
    // period.
    return survey.share_missing() > 0.1;
}

} // namespace osmdex
