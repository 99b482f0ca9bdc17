// The addresses of ECS and EKS are only worked out here, and never asked.

#include "base/error.hpp"
#include "net/aws_credentials.hpp"

#include <gtest/gtest.h>

namespace osmdex {
namespace {

std::string container_url_with(const char* variable, const char* value) {
    unsetenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    setenv(variable, value, 1);
    const std::unique_ptr<const char, int (*)(const char*)> unset(variable, unsetenv);
    return container_credentials_url().value().address;
}

TEST(ContainerCredentials, CrossNoNetworkWithoutTls) {
    constexpr auto relative = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI";
    constexpr auto full = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
    EXPECT_EQ(container_url_with(relative, "/v2/credentials/1"), "http://169.254.170.2/v2/credentials/1");
    for (const char* allowed :
         {"http://169.254.170.23/v1", "http://[fd00:ec2::23]/v1", "http://127.0.0.1:1/v1", "https://example.org/v1"}) {
        EXPECT_EQ(container_url_with(full, allowed), allowed);
    }
    EXPECT_THROW(container_url_with(full, "http://example.org/v1"), Error);
    EXPECT_THROW(container_url_with(full, "http://127.example.org/v1"), Error);
    EXPECT_THROW(container_url_with(relative, "@example.org/v1"), Error);
}

} // namespace
} // namespace osmdex
