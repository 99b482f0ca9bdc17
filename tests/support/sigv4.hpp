#pragma once

#include "support/http.hpp"

namespace osmdex::test {

struct AwsIdentity {
    std::string key_id;
    std::string secret;
    std::string region;
    std::string service;
};

std::string sha256_hex(const std::string& data);

/// The Authorization header that Amazon would compute for the request as it arrived, over the
/// headers that the request says it signed.
std::string expected_authorization(const Request& request, const AwsIdentity& identity);

} // namespace osmdex::test
