#include "changesets/sequence_queue.hpp"

#include "base/error.hpp"
#include "base/lease.hpp"
#include "base/strings.hpp"

namespace osmdex {
namespace {

const std::string pending_key = "adiff-service:pending_replications_sorted";
const std::string started_key = "adiff-service:state";
const std::string claims_key = "osmdex:claims";

// Scripts, so that a sequence is at every moment either queued or claimed.
const std::string claim_script = R"(
    local sequence = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 1)[1]
    if not sequence then return {} end
    redis.call('ZREM', KEYS[1], sequence)
    redis.call('HSET', KEYS[2], sequence, ARGV[2])
    if (tonumber(sequence) or -1) > (tonumber(redis.call('GET', KEYS[3])) or -1) then
        redis.call('SET', KEYS[3], sequence)
    end
    return {sequence})";

const std::string release_script = R"(
    if redis.call('HGET', KEYS[2], ARGV[1]) == ARGV[2] then
        redis.call('ZADD', KEYS[1], ARGV[1], ARGV[1])
        redis.call('HDEL', KEYS[2], ARGV[1])
    end)";

const std::string unfinished_script = R"(
    return {redis.call('ZRANGE', KEYS[1], 0, 0), redis.call('HKEYS', KEYS[2])})";

std::string waiting_key(const std::string& publisher) {
    return "osmdex:waiting:" + publisher;
}

int64_t as_sequence(const std::string& text) {
    const auto sequence = parse_number<int64_t>(text);
    if (!sequence) {
        fail("the queue in Redis holds \"{}\", which is not a sequence number; remove it", text.substr(0, 50));
    }
    return *sequence;
}

} // namespace

void SequenceQueue::add(std::span<const int64_t> sequences) {
    std::vector<std::string> command{"ZADD", pending_key};
    for (const int64_t sequence : sequences) {
        command.insert(command.end(), 2, std::to_string(sequence));
    }
    if (!sequences.empty()) {
        m_redis.call(command);
    }
}

std::optional<int64_t> SequenceQueue::claim(int64_t highest) {
    const auto claims = m_redis.call({"HGETALL", claims_key});
    for (size_t i = 0; i + 1 < claims.size(); i += 2) {
        if (const Json lease = parse_json(claims[i + 1], claims_key); lease_is_own(lease) || !lease_is_live(lease)) {
            m_redis.call({"EVAL", release_script, "2", pending_key, claims_key, claims[i], claims[i + 1]});
        }
    }
    const auto claimed = m_redis.call(
        {"EVAL", claim_script, "3", pending_key, claims_key, started_key, std::to_string(highest), new_lease().dump()});
    return claimed.empty() ? std::nullopt : std::optional(as_sequence(claimed[0]));
}

void SequenceQueue::finish(int64_t sequence) {
    m_redis.call({"HDEL", claims_key, std::to_string(sequence)});
}

std::optional<int64_t> SequenceQueue::lowest_unfinished() {
    std::optional<int64_t> lowest;
    for (const std::string& sequence : m_redis.call({"EVAL", unfinished_script, "2", pending_key, claims_key})) {
        lowest = std::min(lowest.value_or(INT64_MAX), as_sequence(sequence));
    }
    return lowest;
}

Json SequenceQueue::status() {
    const auto size_of = [&](const char* command, const std::string& key) {
        return as_sequence(m_redis.call({command, key}).at(0));
    };
    Json counts = {{"queued", size_of("ZCARD", pending_key)}, {"claimed", size_of("HLEN", claims_key)}};
    for (const char* publisher : publisher_names) {
        counts["waiting"][publisher] = size_of("HLEN", waiting_key(publisher));
    }
    return counts;
}

Waiting SequenceQueue::read_waiting(const std::string& publisher) {
    Waiting waiting;
    const auto fields = m_redis.call({"HGETALL", waiting_key(publisher)});
    for (size_t i = 0; i + 1 < fields.size(); i += 2) {
        waiting.emplace(as_sequence(fields[i]), parse_json(fields[i + 1], waiting_key(publisher)));
    }
    return waiting;
}

void SequenceQueue::write_waiting(const std::string& publisher, const Waiting& before, const Waiting& after) {
    for_each_change(before, after, [&](uint32_t id, const Json& value) {
        m_redis.call(value.is_null()
                         ? std::vector<std::string>{"HDEL", waiting_key(publisher), std::to_string(id)}
                         : std::vector<std::string>{"HSET", waiting_key(publisher), std::to_string(id), value.dump()});
    });
}

} // namespace osmdex
