#include "src/cluster_arguments.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"

namespace osmdex {

void ClusterArguments::declare(Options& options) {
    options.group("Cluster");
    options.list("--url", "URL", urls, "A server; repeat it for fail-over [http://localhost:9200]");
    options.text("--index", "NAME", index, "The name of the aliases [osm]");
    options.text("--ca-cert", "FILE", m_options.ca_cert, "Trust this certificate authority");
    options.text("--user", "NAME", m_user, "Log in, with the password in OSMDEX_PASSWORD or --password-file");
    options.text("--password-file", "FILE", m_password_file, "Read the password from this file");
    options.text("--api-key-file", "FILE", m_api_key_file, "Read an API key from this file, or set OSMDEX_API_KEY");
    options.text("--aws-region", "REGION", m_options.aws_region, "Sign requests for Amazon OpenSearch Service");
    options.text("--aws-service", "NAME", m_options.aws_service, "The service to sign for [es]");
    options.duration("--timeout", m_options.timeout, "Give up one request after this long [2m]");
    options.duration("--retry-for", m_options.retry_for,
                     "Keep trying a failing request for this long [5m; 5s for a query]");
}

void ClusterArguments::declare_bulk(Options& options) {
    using Gzip = ClusterOptions::Gzip;
    bulk.connections = std::clamp<size_t>(thread_count(), 3, 8);
    options.value("--bulk-size", "SIZE", "The size of a bulk request [2MB]", [&](const std::string& text) {
        bulk.request_bytes = parse_size(text);
        if (bulk.request_bytes == 0 || bulk.request_bytes > parse_size("100MB")) {
            fail<UsageError>("servers take from 1B to 100MB, not {}", text);
        }
    });
    options.integer("--connections", bulk.connections, 1, 256, "Bulk requests at a time [one a core, from 3 to 8]");
    options.choice("--gzip", m_options.gzip, {{"auto", Gzip::remote_hosts}, {"on", Gzip::always}, {"off", Gzip::never}},
                   "Compress bulk requests [auto: unless the server is on this machine]");
}

std::vector<std::string> ClusterArguments::option_names(std::vector<std::string> more) {
    more.insert(more.end(), {"--url", "--index", "--ca-cert", "--user", "--password-file", "--api-key-file",
                             "--aws-region", "--aws-service", "--bulk-size", "--connections", "--gzip"});
    return more;
}

void ClusterArguments::default_to(const std::optional<IndexBinding>& remembered) {
    if (!remembered) {
        return;
    }
    index = index.empty() ? remembered->name : index;
    if (!urls.empty()) {
        return; // the rest belongs to the remembered servers
    }
    urls = remembered->urls;
    m_options.ca_cert = m_options.ca_cert.empty() ? remembered->ca_cert : m_options.ca_cert;
    if (m_user.empty() && m_options.aws_region.empty() && !read_secret(m_api_key_file, "OSMDEX_API_KEY")) {
        m_user = read_secret(m_password_file, "OSMDEX_PASSWORD") ? remembered->user : "";
        m_options.aws_region = remembered->aws_region;
        m_options.aws_service = remembered->aws_service;
    }
}

ClusterOptions ClusterArguments::cluster_options() const {
    ClusterOptions options = m_options;
    for (const std::string& list : urls.empty() ? std::vector<std::string>{"http://localhost:9200"} : urls) {
        // A variable has no other way to hold several. Any other comma may be part of a password.
        std::string url;
        for (const std::string_view piece : split(list, ',')) {
            if (!url.empty() && (is_http_url(piece) || list.find('@') == std::string::npos)) {
                options.urls.emplace_back(std::exchange(url, ""));
            }
            url.append(url.empty() ? "" : ",").append(piece);
        }
        options.urls.emplace_back(url);
    }
    if (!m_user.empty()) {
        const auto password = read_secret(m_password_file, "OSMDEX_PASSWORD");
        if (!password) {
            fail<UsageError>("--user needs a password in OSMDEX_PASSWORD or --password-file");
        }
        options.login = Login{m_user, *password};
    } else if (!m_password_file.empty()) {
        fail<UsageError>("--password-file needs --user");
    }
    options.api_key = read_secret(m_api_key_file, "OSMDEX_API_KEY").value_or("");
    if (std::ranges::count(std::array{!m_user.empty(), !options.api_key.empty(), !options.aws_region.empty()}, true) >
        1) {
        fail<UsageError>("give only one of --user, an API key and --aws-region");
    }
    if (options.aws_region.empty() && options.aws_service != ClusterOptions().aws_service) {
        fail<UsageError>("--aws-service needs --aws-region");
    }
    if (options.timeout.count() == 0) {
        fail<UsageError>("--timeout must be above zero");
    }
    return options;
}

ClusterOptions ClusterArguments::reading_options() const {
    ClusterOptions options = cluster_options();
    options.retry_for = options.retry_for == ClusterOptions().retry_for ? std::chrono::seconds(5) : options.retry_for;
    return options;
}

std::optional<std::string> read_secret(const std::string& file, const char* variable) {
    if (file.empty()) {
        return environment(variable);
    }
    const std::string text = read_text_file(file, 65536);
    return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

} // namespace osmdex
