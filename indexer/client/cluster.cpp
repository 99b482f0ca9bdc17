#include "indexer/client/cluster.hpp"

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/gzip.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "net/backoff.hpp"

#include <fmt/format.h>
#include <numeric>

namespace osmdex {
namespace {

constexpr size_t longest_reason = 400;

bool looks_like_json(std::string_view body) {
    const std::string_view text = trim(body);
    return (text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']'));
}

/// Whether the body has the field that a cluster's reply to this request always has. A gateway in front of the cluster
/// may answer 200 by itself, which must not pass for a change that the cluster never saw.
bool could_answer(const ClusterRequest& request, std::string_view body) {
    if (request.method == "PUT" || request.path == "/_aliases") {
        return body.contains(R"("acknowledged")");
    }
    const bool asks_shards = request.path == "/_refresh" || request.path.ends_with("/_count");
    return !asks_shards || body.contains(R"("_shards")");
}

bool has_credentials(const ClusterOptions& options, const Url& url) {
    return url.login || options.login || !options.api_key.empty() || !options.aws_region.empty();
}

/// Advice for the user when there is no answer. The usual cause is a stock Elasticsearch, which requires TLS with a
/// certificate from its own authority, and a password.
std::string advice_for(const HttpReply& reply, const Url& url, bool has_answered) {
    constexpr std::string_view stock_options =
        "--ca-cert with its config/certs/http_ca.crt, and --user elastic with OSMDEX_PASSWORD";
    if (reply.hopeless) {
        return fmt::format("for a private certificate, give --ca-cert; a stock Elasticsearch needs {}", stock_options);
    }
    if (reply.hung_up && !has_answered && url.address.starts_with("http://")) {
        return fmt::format("it may take only TLS, as a stock Elasticsearch does; give --url https://{}, {}",
                           url.shown().substr(std::string_view("http://").size()), stock_options);
    }
    return "check that it runs, and --url";
}

bool is_search(const ClusterRequest& request) {
    return request.path.contains("/_search");
}

} // namespace

Cluster::Cluster(ClusterOptions options) : m_options(std::move(options)), m_avoid_until(m_options.urls.size()) {
    const auto is_serverless = [](const Url& url) { return url.host.contains(".aoss."); };
    if (m_options.aws_service == "aoss" || std::ranges::any_of(m_options.urls, is_serverless)) {
        fail<UsageError>(
            "Amazon OpenSearch Serverless has no refresh and no scroll, so osmdex could neither verify a load nor "
            "read a long answer there; use a domain of Amazon OpenSearch Service");
    }
    if (!m_options.aws_region.empty()) {
        m_signer.emplace(m_options.aws_region, m_options.aws_service, find_aws_credentials(m_options.aws_region));
    }
}

std::string Cluster::name() const {
    std::vector<std::string> shown;
    std::ranges::transform(m_options.urls, std::back_inserter(shown), &Url::shown);
    return fmt::format("{}", fmt::join(shown, ", "));
}

HttpRequest Cluster::prepare(const ClusterRequest& request, const Url& url, std::string& packed_body) {
    HttpRequest http;
    http.method = request.method;
    http.url = url.address + request.path;
    for (char separator = '?'; const auto& [name, value] : request.query) {
        http.url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_encode(value));
    }
    http.body = request.body;
    // Two kinds of reply need a higher limit. A page of hits may hold thousands of large shapes, and a bulk reply with
    // an error for every item can be several times as large as the request.
    http.reply_limit = std::max<uint64_t>(http.reply_limit, is_search(request) ? memory_budget().largest_search_reply()
                                                                               : 10 * request.body.size());
    http.ca_cert = m_options.ca_cert;
    http.timeout =
        request.is_cleanup ? std::min<Duration>(m_options.timeout, std::chrono::seconds(10)) : m_options.timeout;
    http.interruptible = !request.is_cleanup;
    if (request.method != "GET") {
        http.headers.emplace_back(request.is_bulk ? "Content-Type: application/x-ndjson"
                                                  : "Content-Type: application/json");
    }
    using Gzip = ClusterOptions::Gzip;
    if (request.is_bulk &&
        (m_options.gzip == Gzip::always || (m_options.gzip == Gzip::remote_hosts && !url.is_loopback()))) {
        http.body = packed_body = gzip(request.body);
        http.headers.emplace_back("Content-Encoding: gzip");
    }
    if (m_signer) {
        m_signer->sign(http);
    } else if (!m_options.api_key.empty()) {
        http.headers.push_back("Authorization: ApiKey " + m_options.api_key);
    } else {
        http.login = url.login ? url.login : m_options.login;
    }
    return http;
}

std::vector<size_t> Cluster::servers_in_order() {
    const std::scoped_lock lock(m_mutex);
    std::vector<size_t> order(m_options.urls.size());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin(), order.begin() + static_cast<ptrdiff_t>(m_turn++ % order.size()), order.end());
    const auto moment = std::chrono::steady_clock::now();
    std::stable_partition(order.begin(), order.end(), [&](size_t server) { return m_avoid_until[server] <= moment; });
    return order;
}

HttpReply Cluster::send_once(const ClusterRequest& request) {
    HttpReply reply;
    for (const size_t server : servers_in_order()) {
        const Url& url = m_options.urls[server];
        std::string packed_body;
        reply = m_http.send(prepare(request, url, packed_body));
        log::debug("{} {}{}: {}", request.method, url.shown(), request.path, reply.describe());
        if (reply.status == 401 && !has_credentials(m_options, url)) {
            fail("{} asks for credentials (HTTP status 401); give --user NAME with OSMDEX_PASSWORD, or OSMDEX_API_KEY; "
                 "for Amazon's service, --aws-region",
                 url.shown());
        }
        if (reply.status == 401) {
            fail("{} refused the credentials (HTTP status 401); check --user and OSMDEX_PASSWORD, or OSMDEX_API_KEY",
                 url.shown());
        }
        if (reply.oversized) {
            fail("{}{}: {}; {}", url.shown(), request.path, reply.failure,
                 is_search(request) ? "if the shapes are that large, raise --memory to four times a page of hits"
                                    : "no cluster sends that much, so check --url");
        }
        if (reply.ok() && !looks_like_json(reply.body)) {
            reply.status = 0;
            reply.failure = "the reply is not JSON, so it is not from Elasticsearch or OpenSearch";
        } else if (reply.ok() && !could_answer(request, reply.body)) {
            reply.status = 0;
            reply.failure = "the reply does not answer the request";
        }
        if (reply.status != 0 && reply.status < 502) {
            m_has_answered = true;
            break;
        }
        const std::scoped_lock lock(m_mutex);
        m_avoid_until[server] = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    }
    return reply;
}

HttpReply Cluster::send(const ClusterRequest& request) {
    const auto outage = [&](const HttpReply& reply) {
        return Outage(fmt::format("cannot reach the cluster at {}: {}; {}", name(), reason_of(reply),
                                  advice_for(reply, m_options.urls[0], m_has_answered)),
                      reply.retry_after());
    };
    HttpReply last = with_retries(request.is_cleanup ? Duration() : m_options.retry_for, [&] {
        HttpReply reply = send_once(request);
        if (reply.transient() && (m_has_answered || reply.status != 0)) {
            throw outage(reply);
        }
        return reply;
    });
    if (last.status == 0) {
        throw outage(last);
    }
    return last;
}

Json Cluster::call(const ClusterRequest& request, std::string_view purpose) {
    const HttpReply reply = send(request);
    if (!reply.ok()) {
        fail("cannot {} at {}: {}", purpose, name(), reason_of(reply));
    }
    return parse_json(reply.body, name());
}

std::string reason_in(const Json& error) {
    if (!error.is_object()) {
        return (error.is_string() ? error.get<std::string>() : error.dump()).substr(0, longest_reason);
    }
    const Json& reason = json_at(error, "/reason");
    std::string text = fmt::format("{}: {}", reason_in(json_at(error, "/type")), reason_in(reason));
    for (const char* pointer : {"/caused_by", "/failed_shards/0/reason"}) {
        if (const Json& cause = json_at(error, pointer); cause.is_object() && json_at(cause, "/reason") != reason) {
            return text + "; " + reason_in(cause);
        }
    }
    return text;
}

std::string reason_of(const HttpReply& reply) {
    if (reply.status != 0 && looks_like_json(reply.body)) {
        try {
            const Json body = parse_json(reply.body, "the reply");
            return fmt::format("{}: {}{}", reply.describe(),
                               reason_in(body.contains("error") ? body["error"] : Json(reply.body)),
                               reply.body.contains("security_exception")
                                   ? "; the manual's page on importing lists the privileges that each command needs"
                                   : "");
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                                 // A proxy's garbage explains nothing; the status alone must do.
        }
    } else if (reply.status == 400 && reply.body.contains("HTTPS")) {
        return reply.describe() + ", as the port takes only TLS; give an https:// URL";
    } else if (reply.status == 400 || reply.status == 404) {
        return reply.describe() + ", and not in a cluster's words; check --url";
    }
    return reply.describe();
}

} // namespace osmdex
