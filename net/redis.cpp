#include "net/redis.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

#include <csignal>
#include <hiredis/hiredis.h>

namespace osmdex {
namespace {

void collect(const redisReply& reply, std::vector<std::string>& values) {
    if (reply.type == REDIS_REPLY_INTEGER) {
        values.push_back(std::to_string(reply.integer));
    } else if (reply.type == REDIS_REPLY_STRING) {
        values.emplace_back(reply.str, reply.len);
    }
    for (size_t i = 0; reply.type == REDIS_REPLY_ARRAY && i < reply.elements; ++i) {
        collect(*reply.element[i], values);
    }
}

} // namespace

Redis::Redis(const std::string& url, Duration timeout) : m_timeout(timeout) {
    constexpr std::string_view scheme = "redis://";
    if (!url.starts_with(scheme)) {
        fail<UsageError>("the queue must be a redis:// URL; for TLS, put a local tunnel such as stunnel in between");
    }
    std::string rest = url.substr(scheme.size());
    if (const size_t host = rest.rfind('@') + 1; host == rest.size() || rest[host] == ':' || rest[host] == '/') {
        rest.insert(host, "localhost");
    }
    const Url parsed = [&] {
        try {
            return Url("http://" + rest);
        } catch (const UsageError&) {
            fail<UsageError>("the queue's URL must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], with any / # "
                             "or ? in the password percent-encoded");
        }
    }();
    m_host = parsed.host.starts_with('[') ? parsed.host.substr(1, parsed.host.size() - 2) : parsed.host;
    m_port = parsed.port.value_or(m_port);
    m_database = parsed.path.substr(1);
    m_login = parsed.login;
    if (m_login && m_login->password.empty()) {
        m_login.reset();
    }
    std::signal(SIGPIPE, SIG_IGN); // hiredis writes to its socket without guarding against it
}

void Redis::connect() {
    const timeval limit{m_timeout.count() / 1000, m_timeout.count() % 1000 * 1000};
    m_connection.reset(redisConnectWithTimeout(m_host.c_str(), m_port, limit), redisFree);
    if (m_connection->err == 0) {
        redisSetTimeout(m_connection.get(), limit);
    }
    if (m_login) {
        call(m_login->user.empty() ? std::vector<std::string>{"AUTH", m_login->password}
                                   : std::vector<std::string>{"AUTH", m_login->user, m_login->password});
    }
    if (!m_database.empty()) {
        call({"SELECT", m_database});
    }
}

std::vector<std::string> Redis::call(const std::vector<std::string>& command) {
    if (!m_connection) {
        connect();
    }
    std::vector<const char*> arguments;
    std::vector<size_t> sizes;
    for (const std::string& argument : command) {
        arguments.push_back(argument.data());
        sizes.push_back(argument.size());
    }
    const auto connection = std::exchange(m_connection, nullptr); // kept only after a success
    const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
        connection->err != 0 ? nullptr
                             : static_cast<redisReply*>(redisCommandArgv(
                                   connection.get(), static_cast<int>(command.size()), arguments.data(), sizes.data())),
        freeReplyObject);
    if (!reply) {
        fail<Outage>("cannot reach Redis at {}:{}: {}; check that it runs, and --queue", m_host, m_port,
                     connection->errstr);
    }
    if (reply->type == REDIS_REPLY_ERROR) {
        const std::string_view reason(reply->str, reply->len);
        if (reason.starts_with("LOADING") || reason.starts_with("BUSY") || reason.starts_with("OOM") ||
            reason.starts_with("READONLY") || reason.starts_with("MISCONF")) {
            fail<Outage>("Redis at {}:{} is not ready: {}", m_host, m_port, reason);
        }
        fail("Redis at {}:{} refused {}: {}", m_host, m_port, command[0],
             command[0] == "AUTH" ? "check the password" : reason);
    }
    m_connection = connection;
    std::vector<std::string> values;
    collect(*reply, values);
    return values;
}

} // namespace osmdex
