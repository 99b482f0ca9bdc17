#include "src/cluster_arguments.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include <fmt/format.h>

namespace osmdex {

void ClusterArguments::declare(Options& options, const std::string& index_help) {
    options.group("Cluster");
    options.list("--url", "URL", m_choices.urls, "A server; repeat it for fail-over [http://localhost:9200]");
    options.list("--index", "NAME", m_indices, index_help);
    options.text("--ca-cert", "FILE", m_choices.options.ca_cert, "Trust this certificate authority");
    options.text("--user", "NAME", m_choices.user, "Log in, with the password in OSMDEX_PASSWORD or --password-file");
    options.text("--password-file", "FILE", m_password_file, "Read the password from this file");
    options.text("--api-key-file", "FILE", m_api_key_file, "Read an API key from this file, or set OSMDEX_API_KEY");
    options.text("--aws-region", "REGION", m_choices.options.aws_region, "Sign requests for Amazon OpenSearch Service");
    options.text("--aws-service", "NAME", m_choices.options.aws_service, "The service to sign for [es]");
    options.duration("--timeout", m_choices.options.timeout, "Give up one request after this long [2m]");
    options.duration("--retry-for", m_choices.options.retry_for,
                     "Keep trying a failing request for this long [5m; 5s for a query]");
}

void ClusterArguments::declare_bulk(Options& options) {
    using Gzip = ClusterOptions::Gzip;
    m_choices.bulk.connections = std::clamp<size_t>(thread_count(), 3, 8);
    options.value("--bulk-size", "SIZE", "The size of a bulk request [2MB]", [&](const std::string& text) {
        m_choices.bulk.request_bytes = parse_size(text);
        if (m_choices.bulk.request_bytes == 0 || m_choices.bulk.request_bytes > parse_size("100MB")) {
            fail<UsageError>("servers take from 1B to 100MB, not {}", text);
        }
    });
    options.integer("--connections", m_choices.bulk.connections, 1, 256,
                    "Bulk requests at a time [one a core, from 3 to 8]");
    options.choice("--gzip", m_choices.options.gzip,
                   {{"auto", Gzip::remote_hosts}, {"on", Gzip::always}, {"off", Gzip::never}},
                   "Compress bulk requests [auto: unless the server is on this machine]");
}

ClusterChoices ClusterArguments::choices(const std::set<std::string>& typed, std::vector<std::string> more) const {
    ClusterChoices choices = m_choices;
    choices.index = fmt::format("{}", fmt::join(m_indices, ","));
    choices.password = read_secret(m_password_file, "OSMDEX_PASSWORD");
    choices.options.api_key = read_secret(m_api_key_file, "OSMDEX_API_KEY").value_or("");
    more.insert(more.end(), {"--url", "--index", "--ca-cert", "--user", "--password-file", "--api-key-file",
                             "--aws-region", "--aws-service", "--bulk-size", "--connections", "--gzip"});
    std::ranges::copy_if(more, std::back_inserter(choices.insisted),
                         [&](const std::string& name) { return typed.contains(name); });
    return choices;
}

std::optional<std::string> read_secret(const std::string& file, const char* variable) {
    if (file.empty()) {
        return environment(variable);
    }
    const std::string text = read_text_file(file, 65536);
    return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

} // namespace osmdex
