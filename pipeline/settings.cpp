#include "pipeline/settings.hpp"

#include "geometry/geojson.hpp"
#include "geometry/geojson_reader.hpp"
#include "store/retention.hpp"

namespace osmdex {

DocumentOptions read_document_options(const Transaction& transaction) {
    const Json stored = read_record(transaction, "documents");
    return {{stored.at("skip_untagged"), Filter(stored.at("filter"))},
            stored.at("metadata") ? Metadata::include : Metadata::omit,
            IndexMapping(stored.at("mapping"), "the store's mapping"),
            stored.at("history")};
}

Json as_record(const DocumentOptions& options) {
    return {{"skip_untagged", options.selection.skip_untagged},
            {"filter", options.selection.filter.text()},
            {"metadata", options.metadata == Metadata::include},
            {"history", options.history},
            {"mapping", options.mapping.overrides()}};
}

void write_document_options(Transaction& transaction, const DocumentOptions& options) {
    write_record(transaction, "documents", as_record(options));
}

std::optional<Region> read_region(const Transaction& transaction) {
    const Json stored = read_record(transaction, "region");
    return stored.is_null() ? std::nullopt : std::optional(Region(read_geojson_place(stored).shape));
}

void write_region(Transaction& transaction, const std::optional<Region>& region) {
    Text geojson;
    write_geometry(region ? region->shape() : Shape(), TypeNames::geojson, geojson);
    write_record(transaction, "region", Json::parse(geojson.view()));
}

std::optional<Time> read_retention(const Transaction& transaction) {
    const Time stored = StoreState::read(transaction).keep_history;
    const bool is_default = stored == default_retention && read_record(transaction, "retention_chosen").is_null();
    return is_default ? std::nullopt : std::optional(stored);
}

void write_retention(Transaction& transaction, Time keep_history) {
    StoreState state = StoreState::read(transaction);
    state.keep_history = keep_history;
    state.write(transaction);
    write_record(transaction, "retention_chosen", true);
}

std::optional<IndexBinding> IndexBinding::read(const Transaction& transaction) {
    const Json stored = read_record(transaction, "index");
    return stored.is_null() ? std::nullopt : std::optional(stored.get<IndexBinding>());
}

IndexBinding IndexBinding::to(const std::string& name, const std::string& load, const ClusterOptions& cluster) {
    const auto& login = cluster.urls[0].login ? cluster.urls[0].login : cluster.login;
    IndexBinding binding{name,
                         load,
                         {},
                         login ? login->user : "",
                         cluster.ca_cert.empty() ? "" : std::filesystem::absolute(cluster.ca_cert),
                         cluster.aws_region,
                         cluster.aws_service};
    std::ranges::transform(cluster.urls, std::back_inserter(binding.urls), &Url::shown);
    return binding;
}

void IndexBinding::write(Transaction& transaction) const {
    write_record(transaction, "index", *this);
}

} // namespace osmdex
