#include "support/http.hpp"

#include "support/process.hpp"

#include <httplib.h>

namespace osmdex::test {
namespace {

// cpp-httplib would unpack a gzip body, but signatures cover the bytes on the wire.
constexpr const char* hidden_encoding = "x-hidden-content-encoding";

httplib::Server::HandlerResponse hide_encoding(const httplib::Request& request, httplib::Response& /*response*/) {
    // No hook offers a mutable request.
    auto& headers = const_cast<httplib::Headers&>(request.headers);
    if (auto header = headers.extract("Content-Encoding")) {
        headers.emplace(hidden_encoding, header.mapped());
    }
    return httplib::Server::HandlerResponse::Unhandled;
}

Request received(const httplib::Request& raw) {
    Request request{raw.method, raw.target, raw.body, raw.body};
    for (const auto& [name, value] : raw.headers) {
        std::string key = name == hidden_encoding ? "content-encoding" : name;
        std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
        request.headers[key] = value;
    }
    if (request.header("content-encoding") == "gzip") {
        request.body.clear();
        const auto append = [&](const char* data, std::size_t size) {
            request.body.append(data, size);
            return true;
        };
        EXPECT_TRUE(httplib::detail::gzip_decompressor{}.decompress(raw.body.data(), raw.body.size(), append));
    }
    return request;
}

} // namespace

std::string Request::header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
}

Reply send_request(const std::string& url, const Request& request) {
    httplib::Client client{url};
    client.set_url_encode(false);
    client.set_tcp_nodelay(true);
    client.set_read_timeout(std::chrono::minutes{2});
    client.set_write_timeout(std::chrono::minutes{2});
    httplib::Request raw;
    raw.method = request.method;
    raw.path = request.target;
    raw.body = request.body;
    const std::string type = request.header("content-type");
    raw.set_header("Content-Type", type.empty() ? "application/json" : type);
    const auto result = client.send(raw);
    if (!result) {
        throw std::runtime_error{"no reply from " + url + request.target};
    }
    return {result->status, result->body};
}

MockServer::MockServer(Handler handler) : m_handler{std::move(handler)}, m_server{std::make_unique<httplib::Server>()} {
    const auto serve = [this](const httplib::Request& request, httplib::Response& response) {
        const Reply reply = answer(received(request));
        response.status = reply.status;
        if (reply.dropped) {
            response.set_content_provider(reply.body.size(), "application/octet-stream",
                                          [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
        } else {
            response.set_content(reply.body, "application/json");
        }
    };
    m_server->Get(".*", serve).Put(".*", serve).Post(".*", serve).Delete(".*", serve);
    m_server->set_pre_routing_handler(hide_encoding).set_tcp_nodelay(true);
    // Each open connection occupies a thread, and the default pool has only eight.
    m_server->new_task_queue = [] { return std::make_unique<httplib::ThreadPool>(32).release(); };
    // The default, SO_REUSEPORT, could give two tests the same port.
    m_server->set_socket_options([](socket_t) {});
    m_url = "http://127.0.0.1:" + std::to_string(m_server->bind_to_any_port("127.0.0.1"));
    m_thread = std::thread{[this] { m_server->listen_after_bind(); }};
    EXPECT_TRUE(eventually([this] { return m_server->is_running(); }));
}

MockServer::~MockServer() {
    m_server->stop();
    m_thread.join();
}

std::vector<Request> MockServer::requests() const {
    const std::lock_guard lock{m_mutex};
    return m_requests;
}

Reply MockServer::answer(const Request& request) {
    {
        const std::lock_guard lock{m_mutex};
        m_requests.push_back(request);
    }
    try {
        return m_handler(request);
    } catch (const std::exception& error) {
        ADD_FAILURE() << "the mock failed on " << request.target << ": " << error.what();
        return {400};
    }
}

DeadPort::DeadPort() : m_socket{socket(AF_INET, SOCK_STREAM, 0)} {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(m_socket, generic, size) != 0 || getsockname(m_socket, generic, &size) != 0) {
        throw std::runtime_error{"cannot reserve a loopback port"};
    }
    m_number = ntohs(address.sin_port);
}

DeadPort::~DeadPort() {
    close(m_socket);
}

} // namespace osmdex::test
