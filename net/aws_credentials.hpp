#pragma once

#include "base/time.hpp"
#include "net/http.hpp"

namespace osmdex {

struct AwsCredentials {
    Login key;
    std::string session_token;
    std::optional<Time> expires;
};

/// From the first of these that is set up: keys in variables, a web identity in variables, the profile, and a
/// container's endpoint. EC2's metadata service is asked only if the profile names it, since elsewhere its address may
/// be anyone's. Throws Outage if a source that is set up does not answer, and Error if one is half set up.
/// A role is taken on in `region`.
std::optional<AwsCredentials> find_aws_credentials(const std::string& region);

/// Throws if there are none.
AwsCredentials require_aws_credentials(std::optional<AwsCredentials> credentials);

/// Where ECS or EKS hands out credentials, by its variables. Throws if they would cross a network without TLS.
std::optional<Url> container_credentials_url();

/// The text of the first element of that name in a reply from AWS; empty if there is none.
std::string aws_element(std::string_view xml, const std::string& name);

} // namespace osmdex
