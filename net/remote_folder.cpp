#include "net/remote_folder.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "net/aws_profile.hpp"

#include <span>

namespace osmdex {
namespace {

std::string bucket_url(const std::string& bucket) {
    if (bucket.find_first_of(":@") != std::string::npos) {
        fail<UsageError>("an s3:// URL takes no credentials or port; use the AWS_* variables");
    }
    if (bucket.empty() || bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != std::string::npos) {
        fail<UsageError>("\"{}\" is not the name of a bucket", bucket);
    }
    if (const auto endpoint = aws_setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, "endpoint_url")) {
        return Url(*endpoint).address + "/" + bucket;
    }
    const std::string host = aws_host("s3", aws_region());
    // Amazon's certificate does not cover BUCKET.HOST if the bucket's name has dots, so such a name goes in the path.
    return !bucket.contains('.') ? fmt::format("https://{}.{}", bucket, host)
                                 : fmt::format("https://{}/{}", host, bucket);
}

} // namespace

RemoteFolder::RemoteFolder(const std::string& location, Duration timeout) : m_timeout(timeout) {
    if (is_http_url(location)) {
        const Url url(location);
        m_name = m_base = url.shown();
        m_query = url.address.substr(m_base.size());
        m_login = url.login;
        return;
    }

    const auto steps = split(std::string_view(location).substr(5), '/');
    m_name = "s3://" + std::string(steps[0]);
    m_base = bucket_url(std::string(steps[0]));
    for (const std::string_view step : std::span(steps).subspan(1)) {
        if (!step.empty()) {
            m_name.append("/").append(step);
            m_base += "/" + url_encode(step);
        }
    }
    const std::string region = aws_region();
    if (auto credentials = find_aws_credentials(region)) {
        m_signer.emplace(region, "s3", std::move(credentials));
    }
}

HttpReply RemoteFolder::send(HttpRequest request) {
    request.url = m_base + "/" + request.url + m_query;
    request.timeout = m_timeout;
    request.login = m_login; // libcurl does not send it on if a redirect leads to another host
    request.follow_redirects = !m_signer && request.method == "GET";
    if (m_name.starts_with("s3://")) {
        request.ca_cert = environment("AWS_CA_BUNDLE").value_or("");
    }
    if (m_signer) {
        m_signer->sign(request);
    }
    return m_http.send(request);
}

std::string RemoteFolder::reason_of(const HttpReply& reply) {
    std::string reason = reply.describe();
    if (const std::string code = aws_element(reply.body, "Code"); !code.empty()) {
        reason += fmt::format(" ({:.200}: {:.200})", code, aws_element(reply.body, "Message"));
    }
    if (const auto region = reply.headers.find("x-amz-bucket-region"); region != reply.headers.end()) {
        reason += fmt::format("; the bucket needs AWS_REGION={}", region->second);
    }
    return reason;
}

} // namespace osmdex
