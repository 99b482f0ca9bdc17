#pragma once

#include "pipeline/cluster_choices.hpp"
#include "src/command_line.hpp"

namespace osmdex {

/// The options that say where the cluster is and how to talk to it.
class ClusterArguments {
public:
    void declare(Options& options, const std::string& index_help = "The name of the aliases [osm]");
    /// For the commands that write documents.
    void declare_bulk(Options& options);

    /// Reads the secrets. `typed` are the command's, of which `more` need a cluster too.
    ClusterChoices choices(const std::set<std::string>& typed, std::vector<std::string> more = {}) const;

private:
    ClusterChoices m_choices;
    std::vector<std::string> m_indices;
    std::string m_password_file;
    std::string m_api_key_file;
};

/// The secret in `file` or, if none is named, in the environment variable.
std::optional<std::string> read_secret(const std::string& file, const char* variable);

} // namespace osmdex
