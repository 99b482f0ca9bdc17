#pragma once

#include "indexer/client/index_names.hpp"
#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/index_settings.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say where the cluster is and how to talk to it.
struct ClusterArguments {
    void declare(Options& options);
    /// For the commands that write documents.
    void declare_bulk(Options& options);

    /// The options that only a run with a cluster can honour, and `more`.
    static std::vector<std::string> option_names(std::vector<std::string> more = {});

    /// Takes what was not given from what a store remembers.
    void default_to(const std::optional<IndexBinding>& remembered);

    Duration timeout() const { return m_options.timeout; }
    Duration retry_for() const { return m_options.retry_for; }

    /// Reads the secrets, and checks that the options fit together.
    ClusterOptions cluster_options() const;

    /// The same for a question, whose asker is waiting: unless told otherwise, it retries only briefly.
    ClusterOptions reading_options() const;
    IndexNames names() const { return IndexNames(index.empty() ? "osm" : index); }

    std::vector<std::string> urls;
    std::string index;
    BulkOptions bulk;

private:
    ClusterOptions m_options;
    std::string m_user;
    std::string m_password_file;
    std::string m_api_key_file;
};

/// The secret in `file` or, if none is named, in the environment variable.
std::optional<std::string> read_secret(const std::string& file, const char* variable);

} // namespace osmdex
