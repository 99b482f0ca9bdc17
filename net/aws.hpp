#pragma once

#include "base/time.hpp"
#include "net/aws_credentials.hpp"
#include "net/http.hpp"

#include <mutex>

namespace osmdex {

/// Signs requests with AWS Signature Version 4. Threads may share one.
class AwsSigner {
public:
    /// Throws if there are no credentials.
    AwsSigner(const std::string& region, const std::string& service, std::optional<AwsCredentials> credentials);

    /// Call last, with the body as it will be sent. libcurl 7.88 signs the URL as it stands, so the query must be
    /// sorted and percent-encoded already.
    void sign(HttpRequest& request);

private:
    std::string m_region;
    std::string m_scope;
    std::mutex m_mutex;
    AwsCredentials m_credentials;
    Time m_read_at = now();
};

} // namespace osmdex
