#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace httplib {
class Server;
}

namespace osmdex {

struct WebRequest {
    std::multimap<std::string, std::string> parameters;
    std::string accept_language;
};

struct WebReply {
    std::string body;
    std::string content_type = "application/json; charset=utf-8";
    int status = 200;
};

/// By path. Several threads call them at once. A UsageError that one throws gives the status 400, and any other error
/// 503.
using Routes = std::map<std::string, std::function<WebReply(const WebRequest&)>>;

/// Answers GET requests while it lives.
class HttpServer {
public:
    struct Options {
        std::string host = "127.0.0.1";
        int port = 0; ///< 0 for any that is free
        /// If set, a request must be for an IP address, for localhost, or for one of these names. That keeps out a web
        /// page whose own name has been pointed at this machine.
        std::optional<std::vector<std::string>> allowed_hosts = {};
        std::vector<std::string> origins = {}; ///< whose pages may read the answers
    };

    /// Throws if it cannot listen.
    HttpServer(Options options, const Routes& routes);
    ~HttpServer();

    std::string url() const;

private:
    Options m_options;
    std::unique_ptr<httplib::Server> m_server;
    std::atomic<bool> m_ended = false;
    std::jthread m_thread;
};

} // namespace osmdex
