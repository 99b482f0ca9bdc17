#pragma once

#include "indexer/client/cluster.hpp"
#include "mapping/document_options.hpp"
#include "store/records.hpp"

/// What a store remembers of its import. The JSON names are part of the stored format; none holds a secret.
namespace osmdex {

DocumentOptions read_document_options(const Transaction& transaction);
Json as_record(const DocumentOptions& options);
void write_document_options(Transaction& transaction, const DocumentOptions& options);

/// The load that follows a store, and the way to it.
struct IndexBinding {
    std::string name;
    std::string load;
    std::vector<std::string> urls;
    std::string user;
    std::string ca_cert;
    std::string aws_region;
    std::string aws_service;
    bool history = false; ///< the load has a history index
    bool places = false;  ///< and one of places

    size_t index_count() const { return all_types.size() + (history ? 1 : 0) + (places ? 1 : 0); }

    /// Nothing for a store without an index.
    static std::optional<IndexBinding> read(const Transaction& transaction);
    static IndexBinding to(const std::string& name, const std::string& load, const ClusterOptions& cluster);
    void write(Transaction& transaction) const;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(IndexBinding, name, load, urls, user, ca_cert, aws_region, aws_service,
                                                history, places)

} // namespace osmdex
