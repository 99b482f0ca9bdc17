#include "server/http_server.hpp"

#include "base/context.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include <httplib.h>

namespace osmdex {
namespace {

WebReply error_reply(int status, std::string_view message) {
    return {.body = Json{{"message", message}}.dump(-1, ' ', false, Json::error_handler_t::replace), .status = status};
}

bool lists(const std::vector<std::string>& allowed, std::string_view wanted) {
    return std::ranges::any_of(
        allowed, [&](const std::string& one) { return one == "*" || lower_case(one) == lower_case(wanted); });
}

bool is_allowed_host(std::string_view header, const HttpServer::Options& options) {
    const std::string name = lower_case(header.substr(0, header.find(':')));
    const bool is_address = header.starts_with('[') || name.find_first_not_of("0123456789.") == std::string::npos;
    return !options.allowed_hosts || is_address || name == "localhost" || name == lower_case(options.host) ||
           lists(*options.allowed_hosts, name);
}

WebReply answer(const Routes::mapped_type& route, const httplib::Request& request, const HttpServer::Options& options) {
    if (!is_allowed_host(request.get_header_value("Host"), options)) {
        return error_reply(403, "this server does not answer for that host name; start it with --allow-host");
    }
    try {
        return route({request.params, request.get_header_value("Accept-Language")});
    } catch (const UsageError& error) {
        return error_reply(400, error.what());
    } catch (const Interrupted&) {
        return error_reply(503, "the server is stopping");
    } catch (const std::exception& error) {
        // The cause may name the cluster, which is no business of the caller's.
        log::error("{}: {}", request.path, error.what());
        return error_reply(503, "the request failed; the server's log has the cause");
    }
}

void respond(const WebReply& reply, httplib::Response& response) {
    response.status = reply.status;
    response.set_content(reply.body, reply.content_type);
}

} // namespace

HttpServer::HttpServer(Options options, const Routes& routes)
    : m_options(std::move(options)), m_server(std::make_unique<httplib::Server>()) {
    for (const auto& [path, route] : routes) {
        m_server->Get(path + "/?",
                      in_this_context([this, route](const httplib::Request& request, httplib::Response& response) {
                          respond(answer(route, request, m_options), response);
                      }));
    }
    m_server->set_error_handler([](const httplib::Request&, httplib::Response& response) {
        if (response.body.empty()) {
            respond(error_reply(response.status, response.status == 404 ? "there is no such path, or it takes only GET"
                                                                        : "the request is too long or not valid"),
                    response);
        }
    });
    m_server->set_post_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
        response.set_header("X-Content-Type-Options", "nosniff");
        response.set_header("Vary", "Origin, Accept-Language");
        if (const std::string origin = request.get_header_value("Origin");
            !origin.empty() && lists(m_options.origins, origin)) {
            response.set_header("Access-Control-Allow-Origin",
                                std::ranges::contains(m_options.origins, "*") ? "*" : origin);
        }
    });
    // Each open connection holds a thread, and most of those wait.
    constexpr size_t most_connections = 64;
    m_server->new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
    m_server->set_keep_alive_max_count(100).set_keep_alive_timeout(1).set_payload_max_length(0).set_tcp_nodelay(true);
    // The library's default would let two processes share the port, each answering half the requests.
    socket_t listener = -1;
    m_server->set_socket_options([&](socket_t socket) {
        const int yes = 1;
        setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    const int port = m_options.port == 0
                         ? m_server->bind_to_any_port(m_options.host)
                         : (m_server->bind_to_port(m_options.host, m_options.port) ? m_options.port : -1);
    if (port < 0) {
        fail("cannot listen on {}:{}; the port may be in use, or the address not one of this machine", m_options.host,
             m_options.port);
    }
    listen(listener, SOMAXCONN); // the library lets only five connections wait
    m_options.port = port;
    m_thread = std::jthread([this] {
        m_server->listen_after_bind();
        m_ended = true;
    });
}

HttpServer::~HttpServer() {
    // A stop before the server has begun to listen does nothing.
    while (!m_server->is_running() && !m_ended) {
        std::this_thread::yield();
    }
    m_server->stop();
}

std::string HttpServer::url() const {
    return fmt::format(fmt::runtime(m_options.host.contains(':') ? "http://[{}]:{}" : "http://{}:{}"), m_options.host,
                       m_options.port);
}

} // namespace osmdex
