#pragma once

#include "io/http.hpp"

namespace osmdex {

/// Signs requests with AWS Signature Version 4, using the credentials in the usual AWS_* variables.
class AwsSigner {
public:
    AwsSigner(const std::string& region, const std::string& service);

    /// Call last, with the body as it will be sent. libcurl 7.88 signs the URL as it stands, so the query must be
    /// sorted and percent-encoded already.
    void sign(HttpRequest& request);

private:
    std::string m_scope;
    Login m_key;
    std::string m_session_token;
};

} // namespace osmdex
