#pragma once

#include "replication/updater.hpp"

#include <deque>

namespace osmdex {

/// What the user has said about feeds.
struct FeedChoices {
    std::vector<ForSource<std::string>> locations;
    std::vector<ForSource<int64_t>> after_sequences;
};

/// The feeds of one run, and which source follows which: those that were given, and for the other sources those that
/// they remember.
class FollowedFeeds {
public:
    struct Options {
        Duration timeout;
        Duration patience;
        bool force = false;
    };

    /// Throws if a feed is refused. One that is down is matched to its sources once it is up.
    FollowedFeeds(const Store& store, const FeedChoices& choices, const Options& options);

    size_t size() const { return m_feeds.size(); }
    const std::string& url(size_t feed) const { return m_feeds[feed].feed.name(); }
    /// For logs and metrics: `feed` if there is only one, and else as `feed:andorra`.
    std::string task_name(size_t feed) const;

    /// Applies all that one feed has. Each feed may be given a thread of its own.
    void catch_up(size_t feed, Updater& updater);

private:
    struct Followed {
        Followed(std::string its_location, const Options& options)
            : location(std::move(its_location)), feed(location, options.timeout, options.patience) {}

        std::string location; ///< may hold credentials, which the feed's name does not
        Feed feed;
        SourceNumbers named;
        std::optional<FeedMatch> match; ///< nothing until it has been found
        bool yields = false;            ///< another feed that is given for one of its sources takes that source over
        bool is_attached = false;
    };

    void detach(const std::string& name);
    Followed& feed_at(const std::string& location);
    void match(Followed& followed, Feed& feed);
    void match_in_advance();
    void add_remembered_feeds();
    void check_given_places() const;
    Updater::GivenPlaces given_places(const SourceNumbers& sources) const;

    const Store& m_store;
    Sources m_sources;
    FeedChoices m_choices;
    Options m_options;
    std::deque<Followed> m_feeds;
    mutable std::mutex m_mutex; ///< guards each feed's `match` and `yields`
};

} // namespace osmdex
