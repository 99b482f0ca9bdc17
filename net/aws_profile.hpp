#pragma once

#include <optional>
#include <string>

namespace osmdex {

/// A profile in the AWS credentials and config files.
struct AwsProfile {
    std::string name;

    /// The one that AWS_PROFILE names, or the default.
    static AwsProfile current();

    bool exists() const;
    std::optional<std::string> operator[](const std::string& setting) const;
};

/// The value of the first of the environment `variables` that is set, or else of the current profile's setting
/// `in_profile`. The AWS tools use the same order.
std::optional<std::string> aws_setting(std::initializer_list<const char*> variables, const std::string& in_profile);

std::string aws_region();

/// The host of a service, as `sts.eu-west-1.amazonaws.com`.
std::string aws_host(const std::string& service, const std::string& region);

} // namespace osmdex
