#pragma once

#include "net/aws.hpp"

namespace osmdex {

/// A folder on a web server or in an S3 bucket. Threads may share one.
class RemoteFolder {
public:
    /// `location` is an http(s) URL or `s3://BUCKET[/PREFIX]`. A bucket is read anonymously if there are no
    /// credentials.
    RemoteFolder(const std::string& location, Duration timeout);

    static bool is_remote(std::string_view location) { return is_http_url(location) || location.starts_with("s3://"); }

    /// The folder's URL without credentials, for messages.
    const std::string& name() const { return m_name; }

    bool is_signed() const { return m_signer.has_value(); }

    /// Tries once. `request.url` is a name within the folder.
    HttpReply send(HttpRequest request);

    /// The status of a reply that is no success, with S3's explanation.
    static std::string reason_of(const HttpReply& reply);

private:
    std::string m_name;
    std::string m_base;
    std::string m_query;
    std::optional<Login> m_login;
    std::optional<AwsSigner> m_signer;
    Duration m_timeout;
    HttpClient m_http;
};

} // namespace osmdex
