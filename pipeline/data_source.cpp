#include "pipeline/data_source.hpp"

#include "history/local_history.hpp"
#include "indexer/history/present_history.hpp"
#include "store/builder.hpp"

namespace osmdex {

std::shared_ptr<const History> DataSource::history() const {
    if (!files.empty()) {
        return open_history(files);
    }
    return !store.empty() ? open_store_history(store)
                          : open_cluster_history(cluster.reading_options(), cluster.names());
}

LocalData::LocalData(const DataSource& source) {
    if (source.files.empty()) {
        m_snapshot.emplace(m_store.emplace(source.store, Access::read));
    } else {
        m_files.emplace(InputFile::open_all(source.files));
    }
}

DocumentOptions LocalData::document_options() const {
    return m_snapshot ? read_document_options(*m_snapshot) : DocumentOptions();
}

Coverage LocalData::coverage() const {
    return coverage_of(m_snapshot ? m_snapshot->state() : state_of_import(*m_files, std::nullopt));
}

} // namespace osmdex
