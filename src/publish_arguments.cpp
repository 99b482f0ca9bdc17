#include "src/publish_arguments.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "src/cluster_arguments.hpp"

namespace osmdex {

constexpr int64_t most_uploads = 256;

void PublishArguments::declare(Options& options, const std::string& queue_help) {
    options.group("Publishing");
    options.text("--changesets", "DIR|s3://BUCKET/PREFIX", m_options.destination, "Write ID.json and ID.adiff here");
    options.text("--osm-api", "URL|none", m_options.osm_api,
                 "Where comments and other metadata come from [the public API]");
    options.text("--changeset-feed", "URL|DIR", m_options.changeset_feed, "Take them from this feed instead");
    options.text("--osmcha", "URL", m_options.osmcha_url,
                 "Post tag changes to this OSMCha API, such as https://HOST/api/v1");
    options.text("--osmcha-token-file", "FILE", m_token_file,
                 "Read its token from this file, or set OSMDEX_OSMCHA_TOKEN");
    options.text("--queue", "URL", m_queue, queue_help);
    options.integer("--uploads", m_uploads, 1, most_uploads, "Uploads at a time [8]");
}

std::string PublishArguments::queue() const {
    return m_queue.empty() ? environment("RedisServer").value_or("") : m_queue;
}

PublishOptions PublishArguments::publish_options(bool with_service_variables) const {
    PublishOptions options = m_options;

    options.osm_api = options.osm_api == "none" ? "" : options.osm_api;
    options.osmcha_token =
        read_secret(m_token_file, "OSMDEX_OSMCHA_TOKEN").value_or(environment("OsmchaAdminToken").value_or(""));
    if (!options.osmcha_url.empty() && options.osmcha_token.empty()) {
        fail<UsageError>("--osmcha needs a token in OSMDEX_OSMCHA_TOKEN or --osmcha-token-file");
    }
    const auto workers = environment("NumberOfWorkers");
    options.uploads = m_uploads.value_or(workers ? Options::to_integer(*workers, 1, most_uploads) : options.uploads);
    if (!with_service_variables) {
        return options;
    }
    if (const auto bucket = environment("OutputBucket"); bucket && options.destination.empty()) {
        options.destination = fmt::format("s3://{}/{}", *bucket, environment("OutputPrefix").value_or(""));
    }
    if (options.osmcha_url.empty() && !options.osmcha_token.empty()) {
        options.osmcha_url = environment("OsmchaUrl").value_or("");
        if (options.osmcha_url.empty() && environment("OsmchaAdminToken")) {
            log::warning("OsmchaAdminToken is set but OsmchaUrl is not, and has no default; no tag changes are posted");
        }
    }
    return options;
}

} // namespace osmdex
