#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace osmdex::test {

/// One request on a connection of its own, which closes after it.
class Connection {
public:
    explicit Connection(int socket) : m_socket{socket} {}
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// The bytes up to the end of the request's head or body; empty if the client gave up.
    std::string read_request() const;
    /// Empty at the end.
    std::string read_some() const;
    /// Whether the other side is still there.
    bool write(std::string_view bytes) const;
    /// Makes the closing a reset.
    void reset() const;

private:
    int m_socket;
};

/// Sends a request byte for byte to a server on loopback, so that its signature holds, and returns the whole reply.
std::string forward_raw(const std::string& url, std::string request);

/// `status` is a number, and may go on with header lines.
std::string raw_reply(const std::string& status, const std::string& body = "");

/// A server on a free loopback port, for replies that no HTTP library would write.
class RawServer {
public:
    using Handler = std::function<void(const std::string& request, const Connection&)>;

    explicit RawServer(Handler handler);
    ~RawServer();
    RawServer(const RawServer&) = delete;
    RawServer& operator=(const RawServer&) = delete;

    const std::string& url() const { return m_url; }
    int requests() const { return m_requests; }

private:
    void serve();

    Handler m_handler;
    int m_listener;
    std::string m_url;
    std::atomic<int> m_requests = 0;
    std::thread m_thread;
};

} // namespace osmdex::test
