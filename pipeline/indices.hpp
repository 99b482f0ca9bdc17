#pragma once

#include "pipeline/cluster_choices.hpp"

namespace osmdex {

/// What osmdex has made in a cluster, as `osmdex indices --json` prints it. With `choices.index`, only under that name.
Json run_indices(const ClusterChoices& choices);

/// Deletes all that osmdex has made under one name, and returns the names of those indices.
std::vector<std::string> run_delete_indices(const ClusterChoices& choices, const std::string& name);

} // namespace osmdex
