#pragma once

#include "base/json.hpp"
#include "net/aws.hpp"
#include "net/http.hpp"

#include <atomic>
#include <mutex>

namespace osmdex {

struct ClusterOptions {
    enum class Gzip { remote_hosts, always, never };

    std::vector<Url> urls;
    std::optional<Login> login = {};
    std::string api_key = {};
    std::string aws_region = {}; ///< not empty: sign with SigV4
    std::string aws_service = "es";
    std::string ca_cert = {};
    Gzip gzip = Gzip::remote_hosts;
    Duration timeout = std::chrono::minutes(2);
    Duration retry_for = std::chrono::minutes(5);
};

struct ClusterRequest {
    std::string method = "GET";
    /// Only letters, digits and `/_-.`; lists and patterns go into the query, where SigV4 can sign them.
    std::string path;
    std::map<std::string, std::string> query = {};
    std::string_view body = {};
    bool is_bulk = false;
    bool is_cleanup = false; ///< tried once and briefly, even after a stop was asked for
};

/// An Elasticsearch or OpenSearch cluster behind one or more URLs. Threads may share one.
class Cluster {
public:
    explicit Cluster(ClusterOptions options);

    /// Sends to the next server in turn, and to the others if that one gives no answer.
    /// Throws if the credentials are refused, or the reply is past its limit.
    HttpReply send_once(const ClusterRequest& request);

    /// Retries after temporary failures, and returns the first reply that is not one. Throws Outage if none comes. A
    /// server that gives no answer is retried only if the cluster has answered before, so that a wrong URL fails at
    /// once.
    HttpReply send(const ClusterRequest& request);

    /// `send`, for a reply that must be a success. `purpose` completes "cannot ...".
    Json call(const ClusterRequest& request, std::string_view purpose);

    const ClusterOptions& options() const { return m_options; }

    /// The URLs, for messages.
    std::string name() const;

private:
    HttpRequest prepare(const ClusterRequest& request, const Url& url, std::string& packed_body);
    std::vector<size_t> servers_in_order();

    ClusterOptions m_options;
    HttpClient m_http;
    std::optional<AwsSigner> m_signer;
    std::atomic<bool> m_has_answered = false;
    std::mutex m_mutex;
    size_t m_turn = 0;
    std::vector<std::chrono::steady_clock::time_point> m_avoid_until;
};

/// The server's explanation in an `error` value, down to its deepest cause.
std::string reason_in(const Json& error);

/// The status of a reply that is no success, with the server's explanation.
std::string reason_of(const HttpReply& reply);

} // namespace osmdex
