#include "io/aws.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "io/digest.hpp"

#include <ini.h>

#include <array>
#include <cstdio>

namespace osmdex {
namespace {

std::optional<std::string> ini_value(const Path& file, const std::string& section, const std::string& name) {
    struct Search {
        const std::string& section;
        const std::string& name;
        std::optional<std::string> value;
    } search{section, name, {}};
    // Session tokens are far longer than the library's default line.
    ini_max_line = 1 << 16;
    ini_allow_inline_comments = false;
    ini_allow_multiline = false;
    const auto take = [](void* context, const char* in_section, const char* key, const char* value) {
        auto& wanted = *static_cast<Search*>(context);
        if (wanted.section == trim(in_section) && wanted.name == key) {
            wanted.value = value;
        }
        return 1;
    };
    ini_parse(file.c_str(), take, &search);
    return search.value;
}

// The profile's owner wrote this command, and the AWS tools run it likewise. Its output holds secrets.
AwsCredentials run_credential_process(const std::string& command) {
    std::array<char, 65536> output{};
    FILE* process = popen(command.c_str(), "re");
    const size_t size = process != nullptr ? std::fread(output.data(), 1, output.size(), process) : 0;
    if (process == nullptr || pclose(process) != 0) {
        fail<Outage>("the credential_process of the AWS profile failed");
    }
    const Json reply = Json::parse(std::string_view(output.data(), size), nullptr, /*allow_exceptions=*/false);
    const auto text = [&](const char* pointer) {
        const Json& value = json_at(reply, pointer);
        return value.is_string() ? value.get<std::string>() : "";
    };
    if (text("/AccessKeyId").empty() || text("/SecretAccessKey").empty()) {
        fail("the credential_process of the AWS profile did not print JSON with AccessKeyId and SecretAccessKey");
    }
    return {{text("/AccessKeyId"), text("/SecretAccessKey")}, text("/SessionToken"), parse_time(text("/Expiration"))};
}

} // namespace

std::optional<std::string> aws_profile_setting(const std::string& name) {
    const std::string profile = environment("AWS_PROFILE").value_or("default");
    const Path folder = Path(environment("HOME").value_or("/")) / ".aws";
    const auto value =
        ini_value(environment("AWS_SHARED_CREDENTIALS_FILE").value_or(folder / "credentials"), profile, name);
    return value ? value
                 : ini_value(environment("AWS_CONFIG_FILE").value_or(folder / "config"),
                             profile == "default" ? profile : "profile " + profile, name);
}

std::optional<AwsCredentials> find_aws_credentials() {
    if (const auto key = environment("AWS_ACCESS_KEY_ID"), secret = environment("AWS_SECRET_ACCESS_KEY");
        key && secret) {
        return AwsCredentials{{*key, *secret}, environment("AWS_SESSION_TOKEN").value_or(""), {}};
    }
    if (const auto key = aws_profile_setting("aws_access_key_id"),
        secret = aws_profile_setting("aws_secret_access_key");
        key && secret) {
        // Some other tool may renew a token in the file.
        const auto token = aws_profile_setting("aws_session_token");
        return AwsCredentials{{*key, *secret}, token.value_or(""), token ? std::optional(now()) : std::nullopt};
    }
    const auto command = aws_profile_setting("credential_process");
    return command ? std::optional(run_credential_process(*command)) : std::nullopt;
}

AwsCredentials require_aws_credentials(std::optional<AwsCredentials> credentials) {
    if (!credentials) {
        fail("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE to a profile with "
             "keys or a credential_process");
    }
    return *credentials;
}

AwsSigner::AwsSigner(const std::string& region, const std::string& service, std::optional<AwsCredentials> credentials)
    : m_scope(region + ":" + service), m_credentials(require_aws_credentials(std::move(credentials))) {}

void AwsSigner::sign(HttpRequest& request) {
    request.signature_scope = m_scope;
    request.headers.push_back("x-amz-content-sha256: " + sha256_hex(request.body));

    constexpr Time renew_ahead = 300;
    constexpr Time least_between_renewals = 10;
    const std::scoped_lock lock(m_mutex);
    if (m_credentials.expires && now() + renew_ahead > *m_credentials.expires &&
        now() >= m_read_at + least_between_renewals) {
        m_credentials = require_aws_credentials(find_aws_credentials());
        m_read_at = now();
    }
    request.login = m_credentials.key;
    if (!m_credentials.session_token.empty()) {
        request.headers.push_back("x-amz-security-token: " + m_credentials.session_token);
    }
}

} // namespace osmdex
