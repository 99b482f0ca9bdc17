#include "io/aws.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

namespace osmdex {
namespace {

std::string sha256_hex(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace

AwsSigner::AwsSigner(const std::string& region, const std::string& service) : m_scope(region + ":" + service) {
    const auto key = environment("AWS_ACCESS_KEY_ID");
    const auto secret = environment("AWS_SECRET_ACCESS_KEY");
    if (!key || !secret) {
        fail("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    m_key = {*key, *secret};
    m_session_token = environment("AWS_SESSION_TOKEN").value_or("");
}

void AwsSigner::sign(HttpRequest& request) {
    request.login = m_key;
    request.signature_scope = m_scope;
    request.headers.push_back("x-amz-content-sha256: " + sha256_hex(request.body));
    if (!m_session_token.empty()) {
        request.headers.push_back("x-amz-security-token: " + m_session_token);
    }
}

} // namespace osmdex
