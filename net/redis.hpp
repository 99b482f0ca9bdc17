#pragma once

#include "net/http.hpp"

struct redisContext; // NOLINT(readability-identifier-naming): hiredis's name

namespace osmdex {

/// A connection to Redis, which is made again after a failure.
class Redis {
public:
    /// `url` is `redis://[[USER][:PASSWORD]@][HOST][:PORT][/DATABASE]`. Throws UsageError.
    Redis(const std::string& url, Duration timeout);

    /// The strings and numbers of the reply. Throws Outage if the server is out of reach or busy.
    std::vector<std::string> call(const std::vector<std::string>& command);

private:
    void connect();

    std::string m_host;
    int m_port = 6379;
    std::string m_database;
    std::optional<Login> m_login;
    Duration m_timeout;
    std::shared_ptr<redisContext> m_connection;
};

} // namespace osmdex
