#include "store/builder.hpp"

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "net/http.hpp"
#include "store/filler.hpp"
#include "store/retention.hpp"

namespace osmdex {
namespace {

Path made_folder(const Path& path) {
    make_folder(path);
    return path;
}

} // namespace

StoreState state_of_import(const SortedInput& data, std::optional<Time> keep_history) {
    data.require_past_edits();
    const FileHeader& header = data.header();
    const bool is_history = header.content == FileHeader::Content::history;
    StoreState state;
    state.base_time = state.data_time = header.timestamp.value_or(data.newest_edit());
    state.keep_history = keep_history.value_or(is_history ? StoreState::none : default_retention);
    if (!is_history) {
        state.covered_from = std::max<Time>({state.data_time, data.newest_edit(), 1});
    } else {
        const Time kept_from = state.keep_history == StoreState::none
                                   ? 0
                                   : state.data_time - std::max(state.keep_history, longest_changeset);
        state.covered_from = std::max(kept_from, data.whole_from());
    }
    // A file's header is not the user's word, so it may name a web address and no folder or bucket.
    state.feed_url = is_http_url(header.feed_url) ? Url(header.feed_url).shown() : "";
    state.sequence = header.sequence.value_or(StoreState::none);
    state.sequence_time = header.timestamp.value_or(0);
    return state;
}

StoreBuilder::StoreBuilder(const Path& folder, bool replace) : m_folder(made_folder(folder), Access::write) {
    if (m_folder.has_store() && !replace) {
        fail("there is already a store in {}; add --replace to replace it", folder.string());
    }
}

void StoreBuilder::write(const std::function<void(Transaction&)>& change) {
    if (!m_database) {
        m_database.emplace(m_folder);
    }
    m_database->write(change);
}

StoreState StoreBuilder::fill(const SortedInput& data, std::optional<Time> keep_history) {
    data.require_unmixed();
    StoreState state = state_of_import(data, keep_history);
    // Of the changesets from before the coverage, only those that reach into it will be asked for.
    const FillOptions options{.horizon = {state.covered_from > 0 ? state.covered_from : -1, 0},
                              .link_changesets_from = state.covered_from - longest_changeset};
    write([&](Transaction& transaction) {
        Filled filled;
        transaction.replace_all([&](const AppendEntry& append) { filled = fill_tables(data, options, append); });
        state.objects = filled.objects;
        state.versions = filled.versions;
        state.write(transaction);
        filled.extent.write(transaction);
    });
    return state;
}

} // namespace osmdex
