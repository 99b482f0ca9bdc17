#include "indexer/loading/index_settings.hpp"

namespace osmdex {

DocumentOptions read_document_options(const Transaction& transaction) {
    const Json stored = read_record(transaction, "documents");
    DocumentOptions options{{stored.at("skip_untagged"), Filter(stored.at("filter"))},
                            stored.at("metadata") ? Metadata::include : Metadata::omit,
                            IndexMapping(stored.at("mapping"), "the store's mapping"),
                            stored.at("history"),
                            stored.value("places", true)};
    if (const Json& script = json_at(stored, "/script"); !script.is_null()) {
        options.set_script(std::make_shared<const Script>(script.at("name"), script.at("text")));
    }
    return options;
}

Json as_record(const DocumentOptions& options) {
    const auto& script = options.selection.script;
    return {{"script", script ? Json{{"name", script->name()}, {"text", script->text()}} : Json()},
            {"skip_untagged", options.selection.skip_untagged},
            {"filter", options.selection.filter.text()},
            {"metadata", options.metadata == Metadata::include},
            {"history", options.history},
            {"places", options.places},
            {"mapping", options.mapping.overrides()}};
}

void write_document_options(Transaction& transaction, const DocumentOptions& options) {
    write_record(transaction, "documents", as_record(options));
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
