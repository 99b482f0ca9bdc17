#include "net/aws_credentials.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "net/aws.hpp"
#include "net/aws_profile.hpp"
#include "net/backoff.hpp"

#include <cstdio>

namespace osmdex {
namespace {

/// Errors name `source` and never quote the JSON, which is secret. `token_pointer` says where the session token is, as
/// each source has its own name for it.
AwsCredentials credentials_in_json(std::string_view json, const char* token_pointer, std::string_view source) {
    const Json reply = Json::parse(json, nullptr, /*allow_exceptions=*/false);
    const auto text = [&](const char* pointer) {
        const Json& value = json_at(reply, pointer);
        return value.is_string() ? value.get<std::string>() : "";
    };
    if (text("/AccessKeyId").empty() || text("/SecretAccessKey").empty()) {
        fail("{} did not give JSON with AccessKeyId and SecretAccessKey", source);
    }
    return {{text("/AccessKeyId"), text("/SecretAccessKey")}, text(token_pointer), parse_time(text("/Expiration"))};
}

/// The body of a successful reply.
std::string ask_for_credentials(HttpRequest request, std::string_view source) {
    request.timeout = std::chrono::seconds(5);
    request.reply_limit = uint64_t{1} << 20U;
    HttpClient client;
    return with_retries(std::chrono::seconds(3), [&] {
        HttpReply reply = client.send(request);
        if (reply.ok()) {
            return std::move(reply.body);
        }
        const std::string code = aws_element(reply.body, "Code");
        const std::string failure = fmt::format("cannot get AWS credentials from {}: {}{}", source, reply.describe(),
                                                code.empty() ? "" : fmt::format(" ({:.100})", code));
        if (code == "IDPCommunicationError" || code == "Throttling") {
            throw Outage(failure);
        }
        reply.fail_with(failure);
    });
}

/// Read at each use, as the platform replaces such a file before its token expires.
std::string token_in(const std::string& file) {
    return std::string(trim(read_text_file(file, uint64_t{1} << 20U)));
}

// Running this in a shell is intended: it comes from the user's own profile, and the AWS tools run it too.
AwsCredentials from_process(const std::string& command) {
    std::array<char, 65536> output{};
    // NOLINTNEXTLINE(bugprone-command-processor): credential_process is the user's own command line
    FILE* process = popen(command.c_str(), "re");
    const size_t size = process != nullptr ? std::fread(output.data(), 1, output.size(), process) : 0;
    if (process == nullptr || pclose(process) != 0) {
        fail<Outage>("the credential_process of the AWS profile failed");
    }
    return credentials_in_json({output.data(), size}, "/SessionToken", "the credential_process of the AWS profile");
}

/// The values of two variables that belong together, or nothing if neither is set. Throws if only one is, because going
/// on to the next source of credentials could sign requests as someone the user did not intend.
std::optional<std::pair<std::string, std::string>> variable_pair(const char* first, const char* second) {
    const auto one = environment(first);
    const auto other = environment(second);
    if (one.has_value() != other.has_value()) {
        fail("{} is set, but {} is not", one ? first : second, one ? second : first);
    }
    return one ? std::optional(std::pair(*one, *other)) : std::nullopt;
}

std::optional<AwsCredentials> from_variables() {
    const auto key = variable_pair("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY");
    if (!key) {
        return std::nullopt;
    }
    return AwsCredentials{{key->first, key->second}, environment("AWS_SESSION_TOKEN").value_or(""), {}};
}

std::optional<AwsCredentials> from_container() {
    constexpr std::string_view source = "the container's endpoint";
    const auto url = container_credentials_url();
    if (!url) {
        return std::nullopt;
    }
    HttpRequest request;
    request.url = url->address;
    request.avoid_proxy = url->address.starts_with("http://");
    const auto file = environment("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    if (const auto token = file ? token_in(*file) : environment("AWS_CONTAINER_AUTHORIZATION_TOKEN")) {
        request.headers = {"Authorization: " + *token};
    }
    return credentials_in_json(ask_for_credentials(request, source), "/Token", source);
}

/// By version 2 of the service's protocol, which first hands out a token.
AwsCredentials from_instance() {
    constexpr std::string_view source = "EC2's metadata service";
    if (lower_case(environment("AWS_EC2_METADATA_DISABLED").value_or("")) == "true") {
        fail("the AWS profile names {}, but AWS_EC2_METADATA_DISABLED forbids it", source);
    }
    const Url endpoint(aws_setting({"AWS_EC2_METADATA_SERVICE_ENDPOINT"}, "ec2_metadata_service_endpoint")
                           .value_or("http://169.254.169.254"));
    HttpRequest request;
    request.avoid_proxy = true;
    request.method = "PUT";
    request.url = endpoint.address + "/latest/api/token";
    request.headers = {"X-aws-ec2-metadata-token-ttl-seconds: 60"};
    request.headers = {"X-aws-ec2-metadata-token: " + ask_for_credentials(request, source)};
    request.method = "GET";
    request.url = endpoint.address + "/latest/meta-data/iam/security-credentials/";
    const std::string roles = ask_for_credentials(request, source);
    request.url += split(roles, '\n').at(0);
    return credentials_in_json(ask_for_credentials(request, source), "/Token", source);
}

struct Role {
    std::string arn;
    std::optional<std::string> session;
    std::string region;
};

/// Asks STS for a role. `form` names the action, and `caller` signs it unless it carries a web identity.
AwsCredentials from_sts(std::string form, const Role& role, const std::optional<AwsCredentials>& caller) {
    form += fmt::format("&Version=2011-06-15&RoleArn={}&RoleSessionName={}", url_encode(role.arn),
                        url_encode(role.session.value_or("osmdex")));
    const auto endpoint = aws_setting({"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"}, "endpoint_url");
    HttpRequest request;
    request.method = "POST";
    request.url = Url(endpoint.value_or("https://" + aws_host("sts", role.region))).address + "/";
    request.headers = {"Content-Type: application/x-www-form-urlencoded"};
    request.body = form;
    request.ca_cert = environment("AWS_CA_BUNDLE").value_or("");
    if (caller) {
        AwsSigner(role.region, "sts", AwsCredentials{caller->key, caller->session_token, {}}).sign(request);
    }
    const std::string reply = ask_for_credentials(request, "STS, for the role " + role.arn);
    AwsCredentials credentials{{aws_element(reply, "AccessKeyId"), aws_element(reply, "SecretAccessKey")},
                               aws_element(reply, "SessionToken"),
                               parse_time(aws_element(reply, "Expiration"))};
    if (credentials.key.user.empty() || credentials.key.password.empty()) {
        fail("the reply of STS for the role {} holds no credentials", role.arn);
    }
    return credentials;
}

AwsCredentials from_web_identity(const std::string& file, const Role& role) {
    return from_sts("Action=AssumeRoleWithWebIdentity&WebIdentityToken=" + url_encode(token_in(file)), role,
                    std::nullopt);
}

/// What a profile gives before it takes on a role.
std::optional<AwsCredentials> own_credentials_of(const AwsProfile& profile) {
    if (const auto key = profile["aws_access_key_id"], secret = profile["aws_secret_access_key"]; key && secret) {
        // Another program may renew a session token in the file. Marking it as expired makes the signer read it again.
        const auto token = profile["aws_session_token"];
        return AwsCredentials{{*key, *secret}, token.value_or(""), token ? std::optional(now()) : std::nullopt};
    }
    if (const auto command = profile["credential_process"]) {
        return from_process(*command);
    }
    const auto source = profile["credential_source"];
    if (source == "Ec2InstanceMetadata") {
        return from_instance();
    }
    if (source == "EcsContainer" || source == "Environment") {
        return require_aws_credentials(source == "EcsContainer" ? from_container() : from_variables());
    }
    if (source) {
        fail("the AWS profile \"{}\" has the credential_source \"{}\"; use Ec2InstanceMetadata, EcsContainer or "
             "Environment",
             profile.name, *source);
    }
    if (profile["sso_session"] || profile["sso_start_url"]) {
        fail("the AWS profile \"{0}\" uses SSO; use a profile with `credential_process = aws configure "
             "export-credentials --profile {0} --format process`",
             profile.name);
    }
    return std::nullopt;
}

std::optional<AwsCredentials> from_profile(const AwsProfile& profile, const std::string& region, int depth = 0) {
    constexpr int longest_chain = 8;
    if (profile.name != "default" && !profile.exists()) {
        fail("there is no AWS profile \"{}\"; check AWS_PROFILE or source_profile, and AWS_CONFIG_FILE", profile.name);
    }
    const auto role = profile["role_arn"];
    if (!role) {
        return own_credentials_of(profile);
    }
    if (const auto file = profile["web_identity_token_file"]) {
        return from_web_identity(*file, {*role, profile["role_session_name"], region});
    }
    if (depth == longest_chain) {
        fail("the AWS profile \"{}\" is in a circle of source_profile settings", profile.name);
    }
    const AwsProfile source{profile["source_profile"].value_or(profile.name)};
    const auto caller =
        source.name == profile.name ? own_credentials_of(profile) : from_profile(source, region, depth + 1);
    const auto external_id = profile["external_id"];
    return from_sts("Action=AssumeRole" + (external_id ? "&ExternalId=" + url_encode(*external_id) : ""),
                    {*role, profile["role_session_name"], region}, require_aws_credentials(caller));
}

} // namespace

std::optional<AwsCredentials> find_aws_credentials(const std::string& region) {
    if (auto credentials = from_variables()) {
        return credentials;
    }
    if (const auto identity = variable_pair("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN")) {
        return from_web_identity(identity->first, {identity->second, environment("AWS_ROLE_SESSION_NAME"), region});
    }
    const auto credentials = from_profile(AwsProfile::current(), region);
    return credentials ? credentials : from_container();
}

AwsCredentials require_aws_credentials(std::optional<AwsCredentials> credentials) {
    if (!credentials) {
        fail("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE to a profile with "
             "keys, a credential_process or, on EC2, `credential_source = Ec2InstanceMetadata`");
    }
    return *credentials;
}

std::optional<Url> container_credentials_url() {
    const auto relative = environment("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const auto text = relative ? "http://169.254.170.2" + *relative : environment("AWS_CONTAINER_CREDENTIALS_FULL_URI");
    if (!text) {
        return std::nullopt;
    }
    Url url(*text);
    const bool is_platforms =
        url.host == "169.254.170.2" || url.host == "169.254.170.23" || url.host == "[fd00:ec2::23]";
    if (!url.address.starts_with("https://") && !url.is_loopback() && !is_platforms) {
        fail("AWS_CONTAINER_CREDENTIALS_{}_URI names the host {}; without https, it must be loopback or the address of "
             "ECS or EKS",
             relative ? "RELATIVE" : "FULL", url.host);
    }
    return url;
}

std::string aws_element(std::string_view xml, const std::string& name) {
    const size_t start = xml.find("<" + name + ">");
    const std::string_view rest = start == std::string_view::npos ? "" : xml.substr(start + name.size() + 2);
    return std::string(trim(rest.substr(0, rest.find('<'))));
}

} // namespace osmdex
