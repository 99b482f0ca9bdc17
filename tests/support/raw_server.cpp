#include "support/raw_server.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fmt/format.h>

#include <cstring>
#include <vector>

namespace osmdex::test {

Connection::~Connection() {
    close(m_socket);
}

std::string Connection::read_some() const {
    std::string bytes(65536, '\0');
    bytes.resize(std::max<ssize_t>(0, recv(m_socket, bytes.data(), bytes.size(), 0)));
    return bytes;
}

std::string Connection::read_request() const {
    std::string request;
    for (std::size_t size = SIZE_MAX; request.size() < size;) {
        const std::string bytes = read_some();
        if (bytes.empty()) {
            return "";
        }
        request += bytes;
        if (const std::size_t end = size == SIZE_MAX ? request.find("\r\n\r\n") : std::string::npos;
            end != std::string::npos) {
            const std::string head = request.substr(0, end);
            const char* length = strcasestr(head.c_str(), "\ncontent-length:");
            size = end + 4 + (length != nullptr ? std::stoul(length + 16) : 0);
            if (const std::size_t expect = head.find("\r\nExpect: 100-continue"); expect != std::string::npos) {
                write("HTTP/1.1 100 Continue\r\n\r\n");
                request.erase(expect, 22);
                size -= 22;
            }
        }
    }
    return request;
}

bool Connection::write(std::string_view bytes) const {
    return send(m_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(bytes.size());
}

void Connection::reset() const {
    const linger at_once{1, 0};
    setsockopt(m_socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
}

std::string forward_raw(const std::string& url, std::string request) {
    const std::size_t host = url.find("://") + 3;
    const std::size_t port = url.rfind(':') + 1;
    addrinfo wanted{};
    wanted.ai_family = AF_INET;
    addrinfo* found = nullptr;
    if (getaddrinfo(url.substr(host, port - 1 - host).c_str(), url.substr(port).c_str(), &wanted, &found) != 0) {
        return "";
    }
    const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    const Connection server{descriptor};
    const bool connected = connect(descriptor, found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
    std::string reply;
    if (connected && server.write(request.insert(request.find('\n') + 1, "Connection: close\r\n"))) {
        for (std::string bytes; !(bytes = server.read_some()).empty();) {
            reply += bytes;
        }
    }
    return reply;
}

std::string raw_reply(const std::string& status, const std::string& body) {
    return fmt::format("HTTP/1.1 {} Injected{}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                       status.substr(0, 3), status.substr(3), body.size(), body);
}

RawServer::RawServer(Handler handler) : m_handler{std::move(handler)}, m_listener{socket(AF_INET, SOCK_STREAM, 0)} {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    const int on = 1;
    setsockopt(m_listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    if (bind(m_listener, generic, size) != 0 || getsockname(m_listener, generic, &size) != 0 ||
        listen(m_listener, SOMAXCONN) != 0) {
        throw std::runtime_error{"cannot listen on a loopback port"};
    }
    m_url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    m_thread = std::thread{[this] { serve(); }};
}

RawServer::~RawServer() {
    shutdown(m_listener, SHUT_RDWR);
    m_thread.join();
    close(m_listener);
}

void RawServer::serve() {
    std::vector<std::jthread> threads;
    for (int client = 0; (client = accept(m_listener, nullptr, nullptr)) >= 0;) {
        threads.emplace_back([this, client] {
            const Connection connection{client};
            if (const std::string request = connection.read_request(); !request.empty()) {
                ++m_requests;
                m_handler(request, connection);
            }
        });
    }
}

} // namespace osmdex::test
