#pragma once

#include "changesets/publisher.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say where changesets go, and the variables of osm-adiff-service that stand in for them.
class PublishArguments {
public:
    void declare(Options& options, const std::string& queue_help);

    /// Empty if there is no queue.
    std::string queue() const;

    /// `with_service_variables` is false for an `update` that feeds a queue: those are then meant for the workers.
    PublishOptions publish_options(bool with_service_variables) const;

private:
    PublishOptions m_options{.destination = {},
                             .osm_api = "https://api.openstreetmap.org/api/0.6",
                             .changeset_feed = {},
                             .osmcha_url = {},
                             .osmcha_token = {}};
    std::optional<size_t> m_uploads;
    std::string m_token_file;
    std::string m_queue;
};

} // namespace osmdex
