#pragma once

#include "indexer/client/index_names.hpp"
#include "indexer/loading/bulk_loader.hpp"
#include "indexer/loading/index_settings.hpp"

namespace osmdex {

/// Where the cluster is and how to talk to it, as far as the user said so. A store may remember the rest.
struct ClusterChoices {
    std::vector<std::string> urls; ///< each may be several between commas
    std::string index;             ///< for a query, it may be several between commas
    std::string user;
    std::optional<std::string> password;
    ClusterOptions options; ///< without URLs and login
    BulkOptions bulk;

    /// Options that were given for this very run, and so must not go unused if there turns out to be no index.
    std::vector<std::string> insisted;

    /// Takes what was not given from what a store remembers.
    void default_to(const std::optional<IndexBinding>& remembered);

    /// Checks that the choices fit together.
    ClusterOptions cluster_options() const;

    /// The same for a question, whose asker is waiting: unless told otherwise, it retries only briefly.
    ClusterOptions reading_options() const;

    /// Throws UsageError if `index` is several.
    IndexNames names() const;
    std::vector<IndexNames> all_names() const;

    /// Whether `insisted` names a server or an index.
    bool names_a_target() const {
        return std::ranges::count(insisted, "--url") + std::ranges::count(insisted, "--index") > 0;
    }

    /// Throws UsageError if there is an `insisted` option. `reason` follows its name.
    void refuse_insisted(std::string_view reason) const;
};

} // namespace osmdex
