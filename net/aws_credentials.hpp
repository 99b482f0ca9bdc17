#pragma once

#include "base/time.hpp"
#include "net/http.hpp"

namespace osmdex {

struct AwsCredentials {
    Login key;
    std::string session_token;
    std::optional<Time> expires;
};

/// Takes credentials from the first of these that is set up: keys in environment variables, a web identity in
/// environment variables, the profile, and a container's endpoint. EC2's metadata service is asked only if the profile
/// names it, since outside EC2 anyone could answer at its address. If a role must be assumed, STS is asked in `region`.
/// Throws Outage if a source that is set up does not answer, and Error if one is half set up.
std::optional<AwsCredentials> find_aws_credentials(const std::string& region);

/// Throws if there are none.
AwsCredentials require_aws_credentials(std::optional<AwsCredentials> credentials);

/// Where ECS or EKS hands out credentials, by its variables. Throws if they would cross a network without TLS.
std::optional<Url> container_credentials_url();

/// The text of the first element of that name in a reply from AWS; empty if there is none.
std::string aws_element(std::string_view xml, const std::string& name);

} // namespace osmdex
