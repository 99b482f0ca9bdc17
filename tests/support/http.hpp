#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace httplib {
class Server;
} // namespace httplib

namespace osmdex::test {

struct Request {
    std::string method;
    std::string target; ///< Path and query, still percent-encoded.
    std::string body{}; ///< Uncompressed.
    std::string wire_body{};
    std::map<std::string, std::string> headers{}; ///< Names in lower case.

    /// Empty if absent.
    std::string header(const std::string& name) const;
};

struct Reply {
    int status = 200;
    std::string body = "{}";
    bool dropped = false; ///< The connection closes before the body is sent.
};

/// Sends method, target and body, as JSON or NDJSON; throws if there is no reply.
Reply send_request(const std::string& url, const Request& request);

/// An HTTP server on a free loopback port. The handler runs on several threads at once.
class MockServer {
public:
    using Handler = std::function<Reply(const Request&)>;

    explicit MockServer(Handler handler);
    ~MockServer();
    MockServer(const MockServer&) = delete;
    MockServer& operator=(const MockServer&) = delete;

    const std::string& url() const { return m_url; }
    std::vector<Request> requests() const;

private:
    Reply answer(const Request& request);

    Handler m_handler;
    std::unique_ptr<httplib::Server> m_server;
    std::string m_url;
    mutable std::mutex m_mutex;
    std::vector<Request> m_requests;
    std::thread m_thread;
};

/// A loopback port that refuses connections, held so that nothing else can listen on it.
class DeadPort {
public:
    DeadPort();
    ~DeadPort();
    DeadPort(const DeadPort&) = delete;
    DeadPort& operator=(const DeadPort&) = delete;

    int number() const { return m_number; }
    std::string url() const { return "http://127.0.0.1:" + std::to_string(m_number); }

private:
    int m_socket;
    int m_number = 0;
};

} // namespace osmdex::test
