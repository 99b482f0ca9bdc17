#include "net/aws.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/log.hpp"

#include <array>

namespace osmdex {
AwsSigner::AwsSigner(const std::string& region, const std::string& service, std::optional<AwsCredentials> credentials)
    : m_region(region), m_scope(region + ":" + service),
      m_credentials(require_aws_credentials(std::move(credentials))) {}

void AwsSigner::sign(HttpRequest& request) {
    request.signature_scope = m_scope;
    request.headers.push_back("x-amz-content-sha256: " + sha256_hex(request.body));

    constexpr Time renew_ahead = 300;
    constexpr Time least_between_renewals = 10;
    const std::scoped_lock lock(m_mutex);
    if (m_credentials.expires && now() + renew_ahead > *m_credentials.expires &&
        now() >= m_read_at + least_between_renewals) {
        m_read_at = now();
        try {
            m_credentials = require_aws_credentials(find_aws_credentials(m_region));
        } catch (const Outage& outage) {
            if (now() >= *m_credentials.expires) {
                throw;
            }
            log::warning("{}; the present credentials hold for now", outage.what());
        }
    }
    request.login = m_credentials.key;
    if (!m_credentials.session_token.empty()) {
        request.headers.push_back("x-amz-security-token: " + m_credentials.session_token);
    }
}

} // namespace osmdex
