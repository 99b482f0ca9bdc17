#include "replication/followed_feeds.hpp"

#include "base/algorithms.hpp"
#include "base/log.hpp"
#include <ranges>

namespace osmdex {

FollowedFeeds::FollowedFeeds(const Store& store, const FeedChoices& choices, const Options& options)
    : m_store(store), m_sources(Snapshot(store).state().sources), m_choices(choices), m_options(options) {
    std::map<std::string, const Followed*> feeds_by_source;
    for (const auto& [name, location] : choices.locations) {
        if (location == "none") {
            detach(name);
            continue;
        }
        Followed& followed = feed_at(location);
        if (!name.empty()) {
            followed.named.push_back(m_sources.named(name).number);
            sort_unique(followed.named);
            if (feeds_by_source.try_emplace(name, &followed).first->second != &followed) {
                fail<UsageError>("--source gives {} two feeds, and a source follows one", name);
            }
        }
    }
    if (m_sources.size() > 1 || m_feeds.size() > 1) {
        match_in_advance();
    }
    add_remembered_feeds();
    check_given_places();
}

// Until this is done, it is not known which of the remembered feeds are still wanted.
void FollowedFeeds::match_in_advance() {
    // The surest first: a name, then a feed that the store knows, then where the edits lie.
    std::vector in_order(std::from_range, m_feeds | std::views::transform([](Followed& one) { return &one; }));
    std::ranges::stable_sort(in_order, {}, [&](const Followed* one) {
        return std::pair(one->named.empty(), sources_known_to_follow(m_sources, one->feed.name()).empty());
    });
    for (Followed* followed : in_order) {
        try {
            // The other feeds wait for this, so it is tried only briefly here.
            Feed impatient(followed->location, std::min<Duration>(m_options.timeout, std::chrono::seconds(10)), {});
            match(*followed, impatient);
        } catch (const Outage& outage) {
            log::debug("which sources {} is for will be found later: {}", followed->feed.name(), outage.what());
        }
    }
}

void FollowedFeeds::detach(const std::string& name) {
    if (name.empty() && m_sources.size() > 1) {
        fail<UsageError>("say which source is to follow no feed, as in --source {}=none", m_sources[0].name);
    }
    m_store.write([&](Transaction& transaction) {
        StoreState state = StoreState::read(transaction);
        state.sources.numbered(name.empty() ? m_sources[0].number : m_sources.named(name).number).feed_url.clear();
        state.write(transaction);
        m_sources = state.sources;
    });
}

FollowedFeeds::Followed& FollowedFeeds::feed_at(const std::string& location) {
    const std::string name = Feed(location, {}, {}).name();
    const auto found = std::ranges::find(m_feeds, name, [](const Followed& one) { return one.feed.name(); });
    return found != m_feeds.end() ? *found : m_feeds.emplace_back(location, m_options);
}

void FollowedFeeds::match(Followed& followed, Feed& feed) {
    FeedClaim claim{.named = followed.named, .force = m_options.force};
    std::unique_lock lock(m_mutex);
    for (const Followed& other : m_feeds) {
        if (&other != &followed && !other.yields) {
            claim.spoken_for.append_range(other.match ? other.match->sources : other.named);
        }
    }
    lock.unlock();
    FeedMatch found = match_feed(m_store, feed, claim);
    for (const uint32_t source : m_sources.following(feed.name())) {
        if (!std::ranges::contains(claim.spoken_for, source)) {
            found.sources.push_back(source);
        }
    }
    sort_unique(found.sources);

    lock.lock();
    for (Followed& other : m_feeds) {
        if (other.match) {
            std::erase_if(other.match->sources,
                          [&](uint32_t source) { return std::ranges::contains(found.sources, source); });
        }
    }
    followed.yields = found.is_planet;
    followed.match = std::move(found);
}

void FollowedFeeds::add_remembered_feeds() {
    const bool is_any_unmatched = std::ranges::any_of(m_feeds, [](const Followed& one) { return !one.match; });
    const bool has_any_feed = !m_feeds.empty() || !m_sources.feeds().empty();
    if (m_sources.size() == 1 && !m_feeds.empty()) {
        return;
    }
    for (const Source& source : m_sources) {
        const auto serves_it = [&](const Followed& one) {
            return std::ranges::contains(one.match ? one.match->sources : one.named, source.number);
        };
        if (std::ranges::any_of(m_feeds, serves_it)) {
            continue;
        }
        if (source.feed_url.empty()) {
            if (!is_any_unmatched && has_any_feed) {
                log::warning("the source {0} follows no feed, and stays as it is; give it one with --source {0}=URL, "
                             "or a newer extract",
                             source.name);
            }
            continue;
        }
        const size_t known = m_feeds.size();
        Followed& followed = feed_at(source.feed_url);
        if (m_feeds.size() > known) {
            followed.match.emplace();
            followed.yields = true;
        }
        if (followed.match) {
            followed.match->sources.push_back(source.number);
        }
    }
}

void FollowedFeeds::check_given_places() const {
    for (const auto& [name, sequence] : m_choices.after_sequences) {
        if (name.empty() && m_feeds.size() > 1) {
            fail<UsageError>("there are several feeds, so give --after-sequence NAME={} with one of {}", sequence,
                             m_sources.names_of(m_sources.numbers()));
        }
        const auto is_for_same_source = [&](const auto& other) { return name.empty() || other.name == name; };
        if (std::ranges::count_if(m_choices.after_sequences, is_for_same_source) > 1) {
            fail<UsageError>("--after-sequence is given twice for one source");
        }
        const auto may_serve_it = [&](const Followed& one) {
            const uint32_t source = m_sources.named(name).number;
            return !one.match || std::ranges::contains(one.match->sources, source);
        };
        if (!name.empty() && std::ranges::none_of(m_feeds, may_serve_it)) {
            fail<UsageError>("--after-sequence: the source {0} follows no feed; give it one with --source {0}=URL",
                             name);
        }
    }
}

Updater::GivenPlaces FollowedFeeds::given_places(const SourceNumbers& sources) const {
    Updater::GivenPlaces places;
    for (const auto& [name, sequence] : m_choices.after_sequences) {
        for (const uint32_t source : name.empty() ? sources : SourceNumbers{m_sources.named(name).number}) {
            places[source] = sequence;
        }
    }
    return places;
}

std::string FollowedFeeds::task_name(size_t feed) const {
    const std::scoped_lock lock(m_mutex);
    const Followed& followed = m_feeds[feed];
    const SourceNumbers& sources = followed.match ? followed.match->sources : followed.named;
    return m_feeds.size() == 1 ? "feed" : "feed:" + (sources.empty() ? url(feed) : m_sources.names_of(sources));
}

void FollowedFeeds::catch_up(size_t feed, Updater& updater) {
    Followed& followed = m_feeds[feed];
    const auto current_match = [&] {
        const std::scoped_lock lock(m_mutex);
        return followed.match;
    };
    if (!current_match()) {
        match(followed, followed.feed);
    }
    const FeedMatch found = current_match().value();
    if (found.sources.empty()) {
        return; // other feeds have taken them over
    }
    const FeedState newest = updater.attach(
        followed.feed, found, followed.is_attached ? Updater::GivenPlaces() : given_places(found.sources));
    followed.is_attached = true;
    updater.catch_up(followed.feed, newest, found.sources);
}

} // namespace osmdex
