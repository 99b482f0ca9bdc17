#include "src/source_arguments.hpp"

#include "base/error.hpp"

namespace osmdex {

void SourceArguments::declare(Options& options, const std::string& index_help) {
    options.group("Store");
    options.text("--store", "DIR", m_store, "Read this store, with no server");
    m_cluster.declare(options, index_help);
}

DataSource SourceArguments::choose(const std::vector<std::string>& files, const std::set<std::string>& typed,
                                   Preferred preferred) const {
    const ClusterChoices cluster = m_cluster.choices(typed);
    if (!files.empty()) {
        constexpr auto reason = "cannot go with files; name one source";
        if (typed.contains("--store")) {
            fail<UsageError>("--store {}", reason);
        }
        cluster.refuse_insisted(reason);
        return {.files = files};
    }
    const bool has_cluster = !cluster.urls.empty() || !cluster.index.empty() || !cluster.insisted.empty();
    const bool cluster_wins = cluster.names_a_target() || (preferred == Preferred::cluster && has_cluster);
    if (!m_store.empty() && (typed.contains("--store") || !cluster_wins)) {
        cluster.refuse_insisted("cannot go with --store; name one source");
        return {.store = m_store};
    }
    return {.cluster = cluster};
}

} // namespace osmdex
