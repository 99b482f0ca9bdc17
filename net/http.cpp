#include "net/http.hpp"

#include "base/stop.hpp"
#include "base/strings.hpp"
#include "base/time.hpp"

#include <array>
#include <curl/curl.h>
#include <mutex>
#include <utility>

namespace osmdex {
namespace {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

constexpr uint64_t most_header_bytes = 256U << 10U;
constexpr uint64_t most_error_page_bytes = 1U << 20U;

/// What libcurl's callbacks share during one request.
struct Exchange {
    const HttpRequest& request;
    CURL* handle;
    HttpReply reply;
    uint64_t received = 0;
    uint64_t header_bytes = 0;
    std::exception_ptr exception;
};

int status_of(CURL* handle) {
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
}

size_t take_body(char* data, size_t /*one*/, size_t size, void* context) {
    auto& exchange = *static_cast<Exchange*>(context);
    const bool streamed = exchange.request.on_data && status_of(exchange.handle) / 100 == 2;
    curl_off_t stated = -1;
    curl_easy_getinfo(exchange.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &stated);
    uint64_t limit = exchange.request.reply_limit;
    if (exchange.request.on_data && !streamed) {
        limit = most_error_page_bytes;
    } else if (stated >= 0 && exchange.request.stated_reply_limit != 0) {
        limit = exchange.request.stated_reply_limit;
    }
    if ((exchange.received += size) > limit || std::cmp_greater(stated, limit)) {
        exchange.reply.failure = fmt::format("the reply is larger than the limit of {}", format_size(limit));
        exchange.reply.oversized = streamed || !exchange.request.on_data;
        return 0;
    }
    try {
        if (streamed) {
            exchange.request.on_data({data, size});
        } else {
            exchange.reply.body.append(data, size);
        }
    } catch (...) {
        exchange.exception = std::current_exception();
        return 0;
    }
    return size;
}

// libcurl keeps every header in memory, so their size needs a limit. Some versions have one of their own, but report it
// with an error that looks temporary, so the request would be retried.
size_t count_header(char* /*data*/, size_t /*one*/, size_t size, void* context) {
    auto& exchange = *static_cast<Exchange*>(context);
    if ((exchange.header_bytes += size) > most_header_bytes) {
        exchange.reply.failure =
            fmt::format("the reply's headers are larger than the limit of {}", format_size(most_header_bytes));
        return 0;
    }
    return size;
}

int abort_if_stopped(void* /*context*/, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return stop_requested() ? 1 : 0;
}

void configure(CURL* handle, const HttpRequest& request) {
    constexpr long connect_timeout_ms = 10'000;
    curl_easy_reset(handle);
    curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "osmdex/" OSMDEX_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L * 1024);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
    if (request.on_data) {
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 100L);
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, std::max(1L, request.timeout.count() / 1000));
    } else {
        curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
    }
    if (request.method == "HEAD") {
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET") {
        curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    if (request.login) {
        curl_easy_setopt(handle, CURLOPT_USERNAME, request.login->user.c_str());
        curl_easy_setopt(handle, CURLOPT_PASSWORD, request.login->password.c_str());
    }
    if (!request.signature_scope.empty()) {
        curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, ("aws:amz:" + request.signature_scope).c_str());
    }
    if (!request.ca_cert.empty()) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, request.ca_cert.c_str());
    }
    if (request.avoid_proxy) {
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
    }
    if (request.follow_redirects) {
        curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
        curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 10L);
    }
    if (request.interruptible) {
        curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
        curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
    }
}

HttpReply perform(CURL* handle, const HttpRequest& request) {
    // An empty Expect header stops libcurl from waiting for "100 Continue" before each large body. Signed requests go
    // without it: libcurl would sign the header but not send it, and the server would refuse the signature.
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        request.signature_scope.empty() ? curl_slist_append(nullptr, "Expect:") : nullptr, curl_slist_free_all);
    for (const std::string& header : request.headers) {
        if (header.find_first_of("\r\n") != std::string::npos) {
            fail("the value for the {} header holds a line break", header.substr(0, header.find(':')));
        }
        headers.reset(curl_slist_append(headers.release(), header.c_str()));
    }
    Exchange exchange{request, handle, {}, 0, 0, nullptr};
    std::array<char, CURL_ERROR_SIZE> error{};
    configure(handle, request);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &exchange);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, count_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &exchange);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, error.data());
    const CURLcode result = curl_easy_perform(handle);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);

    HttpReply& reply = exchange.reply;
    if (exchange.exception) {
        std::rethrow_exception(exchange.exception);
    }
    if (result == CURLE_ABORTED_BY_CALLBACK) {
        throw Interrupted();
    }
    if (result == CURLE_OK) {
        reply.status = status_of(handle);
        for (curl_header* header = nullptr;
             (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;) {
            reply.headers[lower_case(header->name)] = header->value;
        }
    } else if (reply.failure.empty()) {
        reply.failure = error[0] != '\0' ? error.data() : curl_easy_strerror(result);
    }
    reply.hung_up = result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR || result == CURLE_UNSUPPORTED_PROTOCOL;
    reply.hopeless = result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE ||
                     result == CURLE_URL_MALFORMAT || result == CURLE_TOO_MANY_REDIRECTS || result == CURLE_WRITE_ERROR;
    return std::move(reply);
}

} // namespace

struct HttpClient::Pool {
    std::mutex mutex;
    std::vector<CurlHandle> idle;
};

HttpClient::HttpClient() : m_pool(std::make_unique<Pool>()) {}

HttpClient::~HttpClient() = default;

HttpReply HttpClient::send(const HttpRequest& request) {
    std::unique_lock lock(m_pool->mutex);
    if (m_pool->idle.empty()) {
        m_pool->idle.emplace_back(curl_easy_init(), curl_easy_cleanup);
    }
    CurlHandle handle = std::move(m_pool->idle.back());
    m_pool->idle.pop_back();
    lock.unlock();

    HttpReply reply = perform(handle.get(), request);
    lock.lock();
    m_pool->idle.push_back(std::move(handle));
    return reply;
}

Duration HttpReply::retry_after() const {
    const auto header = headers.find("retry-after");
    if (header == headers.end()) {
        return {};
    }
    const auto seconds = parse_number<int64_t>(header->second);
    const int64_t wait = seconds ? *seconds : curl_getdate(header->second.c_str(), nullptr) - now();
    return std::chrono::seconds(std::clamp<int64_t>(wait, 0, seconds_per_day));
}

void HttpReply::fail_with(const std::string& message) const {
    if (transient()) {
        throw Outage(message, retry_after());
    }
    throw Error(message);
}

std::string HttpReply::describe() const {
    return status == 0 ? failure : fmt::format("HTTP status {}", status);
}

Url::Url(const std::string& text) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
    const auto part = [&](CURLUPart which, unsigned flags = 0) -> std::optional<std::string> {
        char* value = nullptr;
        curl_url_get(url.get(), which, &value, flags);
        const CurlText owned(value, curl_free);
        return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
    };
    const CURLUcode result = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_GUESS_SCHEME);
    if (result != CURLUE_OK || !is_http_url(part(CURLUPART_URL).value_or(""))) {
        // What comes before an @ may be a password.
        fail<UsageError>("\"{}\" is not an http(s) URL", text.substr(text.rfind('@') + 1));
    }
    if (const auto user = part(CURLUPART_USER, CURLU_URLDECODE)) {
        login = Login{*user, part(CURLUPART_PASSWORD, CURLU_URLDECODE).value_or("")};
    }
    curl_url_set(url.get(), CURLUPART_USER, nullptr, 0);
    curl_url_set(url.get(), CURLUPART_PASSWORD, nullptr, 0);
    host = lower_case(part(CURLUPART_HOST).value_or(""));
    port = parse_number<int>(part(CURLUPART_PORT).value_or(""));
    path = part(CURLUPART_PATH).value_or("/");
    address = part(CURLUPART_URL).value_or("");
    while (address.ends_with('/')) {
        address.pop_back();
    }
}

bool Url::is_loopback() const {
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

bool is_http_url(std::string_view text) {
    const std::string start = lower_case(text.substr(0, 8));
    return start.starts_with("http://") || start == "https://";
}

std::string url_encode(std::string_view text) {
    return text.empty()
               ? ""
               : CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

} // namespace osmdex
