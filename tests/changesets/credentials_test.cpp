// The ways in which AWS hands out credentials. Each service is a mock on loopback.

#include "fixture.hpp"
#include "support/sigv4.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;

constexpr auto json_credentials =
    R"({"AccessKeyId":"ROLEKEY","SecretAccessKey":"role/secret","Token":"role-token","Expiration":"2099-01-01T00:00:00Z"})";

/// Tokens run to a few kilobytes.
const std::string sts_token(2000, 't');

Reply sts_credentials() {
    return {200, "<Response><Credentials><AccessKeyId>STSKEY</AccessKeyId><SecretAccessKey>sts/secret</SecretAccessKey>"
                 "<SessionToken>" +
                     sts_token +
                     "</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></Response>"};
}

class AwsCredentialSources : public ChangesetTest {
protected:
    /// Reads a feed from a bucket that is empty, which takes one signed request.
    Outcome read_bucket(Environment settings, const std::string& profile = "") {
        settings.insert({{"AWS_ENDPOINT_URL_S3", bucket.url()},
                         {"AWS_ENDPOINT_URL_STS", sts.url()},
                         {"AWS_EC2_METADATA_SERVICE_ENDPOINT", instance.url()},
                         {"AWS_REGION", "eu-west-1"},
                         {"AWS_CONFIG_FILE", scratch().write("config", "[default]\n" + profile)},
                         {"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"}});
        return run_osmdex(update_args({"--source", "s3://feed", "--log-level", "debug"}), settings);
    }

    void expect_signed_by(const Outcome& outcome, const std::string& key, const std::string& secret,
                          const std::string& token) {
        ASSERT_FALSE(bucket.requests().empty()) << outcome.err;
        const Request request = bucket.requests().back();
        EXPECT_EQ(request.header("authorization"), expected_authorization(request, {key, secret, "eu-west-1", "s3"}));
        EXPECT_EQ(request.header("x-amz-security-token"), token);
        EXPECT_THAT(outcome.err, testing::Not(testing::AnyOf(HasSubstr(secret), HasSubstr(token))));
    }

    MockServer bucket{[](const Request&) { return Reply{404, ""}; }};
    MockServer sts{[](const Request& request) {
        return request.body.contains("expired") ? Reply{400, "<Error><Code>ExpiredToken</Code></Error>"}
                                                : sts_credentials();
    }};
    MockServer instance{[](const Request& request) -> Reply {
        if (request.method == "PUT" && request.target == "/latest/api/token") {
            return {request.header("x-aws-ec2-metadata-token-ttl-seconds").empty() ? 400 : 200, "ticket"};
        }
        if (request.header("x-aws-ec2-metadata-token") != "ticket") {
            return {401, ""};
        }
        const std::string roles = "/latest/meta-data/iam/security-credentials/";
        return request.target == roles ? Reply{200, "loader"}
                                       : Reply{request.target == roles + "loader" ? 200 : 404, json_credentials};
    }};
};

TEST_F(AwsCredentialSources, AContainersEndpoint) {
    const MockServer endpoint{[](const Request& request) {
        const bool is_right = request.target == "/v1/credentials" && request.header("authorization") == "pod-token";
        return Reply{is_right ? 200 : 403, is_right ? json_credentials : ""};
    }};
    const Environment::value_type uri{"AWS_CONTAINER_CREDENTIALS_FULL_URI", endpoint.url() + "/v1/credentials"};
    EXPECT_TRUE(failed(read_bucket({uri}), 1, {"container's endpoint", "403"}));
    EXPECT_TRUE(bucket.requests().empty());
    expect_signed_by(read_bucket({uri, {"AWS_CONTAINER_AUTHORIZATION_TOKEN", "pod-token"}}), "ROLEKEY", "role/secret",
                     "role-token");
    expect_signed_by(
        read_bucket({uri, {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", scratch().write("token", "pod-token\n")}}),
        "ROLEKEY", "role/secret", "role-token");
    EXPECT_EQ(bucket.requests().size(), 2U);
}

TEST_F(AwsCredentialSources, AMistakeDoesNotFallThroughToAnotherIdentity) {
    for (const char* variable : {"AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE"}) {
        EXPECT_TRUE(failed(read_bucket({{variable, "mistyped"}}), 1, {variable}));
    }
    EXPECT_TRUE(failed(read_bucket({}, "credential_source = Ec2"), 1, {"credential_source", "Ec2InstanceMetadata"}));
    EXPECT_TRUE(bucket.requests().empty());
}

TEST_F(AwsCredentialSources, AWebIdentity) {
    const auto with_token = [&](const std::string& token) {
        return read_bucket({{"AWS_WEB_IDENTITY_TOKEN_FILE", scratch().write("token", token)},
                            {"AWS_ROLE_ARN", "arn:aws:iam::1:role/x"}});
    };
    expect_signed_by(with_token("a.b+c\n"), "STSKEY", "sts/secret", sts_token);
    EXPECT_THAT(
        split(sts.requests().at(0).body, '&'),
        testing::IsSupersetOf({"Action=AssumeRoleWithWebIdentity", "Version=2011-06-15", "WebIdentityToken=a.b%2Bc",
                               "RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Fx", "RoleSessionName=osmdex"}));
    EXPECT_TRUE(failed(with_token("expired"), 1, {"STS", "ExpiredToken"}));
}

TEST_F(AwsCredentialSources, AnInstancesMetadataOnlyIfTheProfileSaysSo) {
    read_bucket({});
    EXPECT_EQ(bucket.requests().at(0).header("authorization"), "");
    const std::string profile = "credential_source = Ec2InstanceMetadata\n";
    EXPECT_TRUE(
        failed(read_bucket({{"AWS_EC2_METADATA_DISABLED", "true"}}, profile), 1, {"AWS_EC2_METADATA_DISABLED"}));
    EXPECT_TRUE(instance.requests().empty());
    expect_signed_by(read_bucket({}, profile), "ROLEKEY", "role/secret", "role-token");
    expect_signed_by(read_bucket({}, profile + "role_arn = arn:aws:iam::1:role/x\n"), "STSKEY", "sts/secret",
                     sts_token);
    const Request assumed = sts.requests().at(0);
    EXPECT_EQ(assumed.header("authorization"),
              expected_authorization(assumed, {"ROLEKEY", "role/secret", "eu-west-1", "sts"}));
}

} // namespace
} // namespace osmdex::test
