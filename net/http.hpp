#pragma once

#include "base/units.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace osmdex {

struct Login {
    std::string user;
    std::string password;
};

struct HttpRequest {
    std::string method = "GET";
    std::string url;
    std::vector<std::string> headers;
    std::string_view body;
    std::optional<Login> login;  ///< basic authentication or, with `signature_scope`, an AWS key
    std::string signature_scope; ///< `REGION:SERVICE`, to sign with AWS SigV4
    std::string ca_cert;
    Duration timeout{120'000}; ///< for the whole exchange or, with `on_data`, for a stall
    uint64_t reply_limit = uint64_t{64} << 20U;
    uint64_t stated_reply_limit = 0; ///< if not 0, the limit for a reply that states its length, and so has an end
    /// If set, receives the body of a 2xx reply as it arrives, and HttpReply::body stays empty.
    std::function<void(std::string_view)> on_data;
    bool follow_redirects = false; ///< only for requests that carry no secret in a header
    bool avoid_proxy = false;      ///< for a local address, which a proxy could not reach
    bool interruptible = true;     ///< false for clean-up, which runs after a stop was asked for
};

struct HttpReply {
    int status = 0; ///< 0 if no whole reply arrived
    std::string body;
    std::map<std::string, std::string> headers; ///< names in lower case
    std::string failure;                        ///< why no reply arrived
    bool hopeless = false;                      ///< retrying will not help, as with a bad URL or certificate
    bool hung_up = false;                       ///< the server took the connection, and ended it with no HTTP reply
    bool oversized = false;                     ///< it is hopeless because the body is past the request's limit

    bool ok() const { return status / 100 == 2; }

    /// Whether the same request may succeed later.
    bool transient() const { return status == 0 ? !hopeless : status == 408 || status == 429 || status >= 500; }

    Duration retry_after() const;

    /// Throws the message: as an Outage if the same request may succeed later, and else as an Error.
    [[noreturn]] void fail_with(const std::string& message) const;

    /// The failure or the status, for a message.
    std::string describe() const;
};

/// Sends requests and keeps connections open. Threads may share one.
class HttpClient {
public:
    HttpClient();
    ~HttpClient();

    /// A failed exchange is described in the reply, and not thrown. Throws Interrupted, what `on_data` throws, and
    /// Error for a header with a line break in it.
    HttpReply send(const HttpRequest& request);

private:
    struct Pool;
    std::unique_ptr<Pool> m_pool;
};

/// An http(s) URL, taken apart from the login in it.
struct Url {
    /// Throws UsageError.
    explicit Url(const std::string& text);

    std::string address; ///< without login or final slash
    std::string host;
    std::optional<int> port;
    std::string path;
    std::optional<Login> login;

    bool is_loopback() const;
    /// The address without its query, which may hold a token: safe for messages.
    std::string shown() const { return address.substr(0, address.find('?')); }
};

bool is_http_url(std::string_view text);

std::string url_encode(std::string_view text);

} // namespace osmdex
