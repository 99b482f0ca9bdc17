#pragma once

#include "pipeline/data_source.hpp"
#include "src/cluster_arguments.hpp"

namespace osmdex {

/// The options of a command that reads files, a store or a cluster.
class SourceArguments {
public:
    /// Which to read if variables or a config file name both a store and a cluster, and the command line neither.
    enum class Preferred { store, cluster };

    void declare(Options& options, const std::string& index_help);

    /// Throws UsageError if the command line names two sources.
    DataSource choose(const std::vector<std::string>& files, const std::set<std::string>& typed,
                      Preferred preferred) const;

private:
    std::string m_store;
    ClusterArguments m_cluster;
};

} // namespace osmdex
