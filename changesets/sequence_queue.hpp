#pragma once

#include "changesets/waiting.hpp"
#include "net/redis.hpp"

#include <span>

namespace osmdex {

/// The Redis queue of osm-adiff-service, with a record of who is working on what, so that no sequence is lost.
class SequenceQueue {
public:
    SequenceQueue(const std::string& url, Duration timeout) : m_redis(url, timeout) {}

    void add(std::span<const int64_t> sequences);

    /// Takes the lowest sequence that is not above `highest`. Those of dead workers, and any that this one took
    /// and did not finish, are put back first.
    std::optional<int64_t> claim(int64_t highest);

    void finish(int64_t sequence);

    /// Of those queued and those claimed.
    std::optional<int64_t> lowest_unfinished();

    /// How many sequences are queued and claimed, and how many changesets wait for each publisher.
    Json status();

    Waiting read_waiting(const std::string& publisher);
    void write_waiting(const std::string& publisher, const Waiting& before, const Waiting& after);

private:
    Redis m_redis;
};

} // namespace osmdex
