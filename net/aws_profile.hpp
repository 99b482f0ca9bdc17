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

/// The first that is set of some variables and then a setting of the current profile, as the AWS tools take them.
std::optional<std::string> aws_setting(std::initializer_list<const char*> variables, const std::string& in_profile);

std::string aws_region();

/// The host of a service, as `sts.eu-west-1.amazonaws.com`.
std::string aws_host(const std::string& service, const std::string& region);

} // namespace osmdex
