#include "store/builder.hpp"

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "net/http.hpp"
#include "store/filler.hpp"
#include "store/holdings.hpp"
#include "store/retention.hpp"

namespace osmdex {
namespace {

Path made_folder(const Path& path) {
    make_folder(path);
    return path;
}

} // namespace

Source source_of_file(const SortedInput::FileSummary& file) {
    const FileHeader& header = file.header;
    // A file's header is not the user's word, so it may name a web address and no folder or bucket.
    const std::string feed_url = is_http_url(header.feed_url) ? Url(header.feed_url).shown() : "";
    const Time time = header.timestamp.value_or(file.newest_edit);
    const bool is_history = header.content == FileHeader::Content::history;
    return {.name = source_name_for(file.name),
            .box = file.box,
            .checksum = file.checksum,
            .highest_ids = file.highest_ids,
            .header_url = feed_url,
            .file_time = time,
            .is_file_time_exact = header.timestamp.has_value(),
            .history_from = is_history ? 0 : std::max<Time>({time, file.newest_edit, 1}),
            .time = time,
            .feed_url = feed_url,
            .sequence = header.sequence.value_or(no_sequence),
            .sequence_time = header.timestamp.value_or(0)};
}

StoreState state_of_import(const SortedInput& data, std::optional<Time> keep_history,
                           const std::vector<std::string>& names) {
    data.require_past_edits();
    StoreState state;
    for (const SortedInput::FileSummary& file : data.files()) {
        Source source = source_of_file(file);
        source.number = state.next_source_number++;
        const bool is_named = source.number < names.size() && !names[source.number].empty();
        source.name = state.sources.free_name(is_named ? names[source.number] : source.name);
        state.base_time = std::max(state.base_time, source.time);
        state.sources.push_back(std::move(source));
    }
    state.data_time = state.sources.oldest_time();
    state.keep_history = keep_history.value_or(data.has_history() ? StoreState::none : default_retention);
    if (!data.has_history()) {
        state.covered_from = state.whole_from();
    } else {
        const Time kept_from = state.keep_history == StoreState::none
                                   ? 0
                                   : state.data_time - std::max(state.keep_history, longest_changeset);
        state.covered_from = std::max(kept_from, data.whole_from());
        // An empty file among histories counts as plain, but takes nothing from their past.
        std::ranges::for_each(state.sources, [](Source& source) { source.history_from = 0; });
    }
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

StoreState StoreBuilder::fill(const SortedInput& data, std::optional<Time> keep_history,
                              const std::vector<std::string>& names) {
    data.require_unmixed();
    StoreState state = state_of_import(data, keep_history, names);
    // Of the changesets from before the coverage, only those that reach into it will be asked for.
    const FillOptions options{.horizon = {state.covered_from > 0 ? state.covered_from : -1, 0},
                              .link_changesets_from = state.covered_from - longest_changeset};
    write([&](Transaction& transaction) {
        Filled filled;
        transaction.replace_all([&](const AppendEntry& append) {
            filled = fill_tables(data, options, append);
            for (uint32_t source = 0; state.lists_holdings() && source < state.sources.size(); ++source) {
                append_holdings(source, *data.objects_of_file(source), append);
            }
        });
        state.objects = filled.objects;
        state.versions = filled.versions;
        state.write(transaction);
        filled.extent.write(transaction);
    });
    return state;
}

} // namespace osmdex
