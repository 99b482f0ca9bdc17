#include "store/builder.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/output_file.hpp"
#include "net/http.hpp"
#include "osm/id_map.hpp"
#include "store/indexes.hpp"
#include "store/retention.hpp"

namespace osmdex {
namespace {

const Path& made_folder(const Path& path) {
    make_folder(path);
    return path;
}

/// Fills the tables of a new database.
class Filler {
public:
    Filler(const Database& database, const SortedInput& data, const StoreState& state)
        : m_database(database), m_data(data), m_state(state) {}

    StoreState fill() {
        progress().begin("storing", m_data.total_versions());
        for (const Type type : all_types) {
            scan<Job>(
                m_data, type, [&](Job& job, std::span<const Object> objects) { pack(job, objects); },
                [&](Job& job) {
                    progress().advance(job.versions_read);
                    take(job, type);
                });
            m_boxes[type].finish();
        }
        progress().begin("linking");
        for (auto& sorter : m_sorters) {
            sorter.second.finish(
                [&](std::string_view key, std::string_view value) { append_to(sorter.first, key, value); });
        }
        flush();
        Transaction transaction(m_database, Access::write);
        m_state.write(transaction);
        m_extent.write(transaction);
        transaction.commit();
        return m_state;
    }

private:
    struct Job {
        std::vector<std::pair<Id, std::string>> blocks;
        std::vector<std::pair<Id, CellBox>> boxes;
        std::vector<Location> places;
        LinkSets links;
        uint64_t versions_read = 0;
        uint64_t versions_kept = 0;
        uint64_t objects = 0;
        PerType<IdMap<CellBox>::Hint> hints;
    };

    void pack(Job& job, std::span<const Object> objects) const {
        const Type type = objects[0].type;
        const Horizon horizon{m_state.covered_from > 0 ? m_state.covered_from : -1, 0};
        size_t kept_count = 0;
        for_each_object(objects, [&](Versions all) {
            const Versions versions = horizon.kept(all);
            kept_count += versions.size();
            job.objects += versions.back().visible() ? 1 : 0;
            index(job, versions);
            for (const Object& version : all) {
                // Of the changesets from before the coverage, only those that reach into it will be asked for.
                if (version.time >= m_state.covered_from - longest_changeset) {
                    link_changeset(version, job.links);
                }
            }
        });
        job.versions_read += objects.size();
        job.versions_kept += kept_count;
        if (kept_count == objects.size() && std::ranges::none_of(objects, &Object::is_modified)) {
            job.blocks.emplace_back(objects.back().id, compress(m_data.block_bytes(type, objects.back().id)));
            return;
        }
        std::vector<Object> kept;
        for_each_object(objects, [&](Versions all) { append(kept, horizon.kept(all)); });
        std::ranges::for_each(kept, [](Object& version) { version.is_modified = false; });
        for (const Block& block : encode_blocks(kept)) {
            job.blocks.emplace_back(block.last, compress(block.bytes));
        }
    }

    void index(Job& job, Versions versions) const {
        const Object& latest = versions.back();
        const CellBox box = all_time_box(versions, [&](ObjectId member) {
            const CellBox* found = m_boxes[member.type].find(member.id, job.hints[member.type]);
            return found != nullptr ? *found : CellBox{};
        });
        if (latest.location.known() && (job.boxes.empty() || job.boxes.back().second != box)) {
            job.places.push_back(latest.location);
        }
        job.boxes.emplace_back(latest.id, box);
        if (is_entity(versions)) {
            link_cells(latest.object_id(), box, job.links);
        }
        for (const Object& version : versions) {
            link_members(version, job.links);
        }
    }

    void take(Job& job, Type type) {
        for (const auto& [last, bytes] : std::exchange(job.blocks, {})) {
            append_to(table_of(type), number_key(last), bytes);
        }
        for (const auto& [id, box] : job.boxes) {
            m_boxes[type].add(id, box);
        }
        job.boxes.clear();
        for (const Location place : std::exchange(job.places, {})) {
            m_extent.add(place);
        }
        for (auto& [table, links] : job.links) {
            m_sorters[table].add(links);
            links.clear();
        }
        m_state.objects.at(static_cast<size_t>(type)) += std::exchange(job.objects, 0);
        m_state.versions.at(static_cast<size_t>(type)) += std::exchange(job.versions_kept, 0);
        job.versions_read = 0;
    }

    // A transaction belongs to one thread and the pipeline's steps do not, so entries are gathered first.
    void append_to(Table table, std::string_view key, std::string_view value) {
        constexpr size_t bytes_per_transaction = size_t{8} << 20U;
        m_waiting.emplace_back(table, key, value);
        if ((m_waiting_bytes += value.size()) > bytes_per_transaction) {
            flush();
        }
    }

    void flush() {
        Transaction transaction(m_database, Access::write);
        for (const auto& [table, key, value] : std::exchange(m_waiting, {})) {
            transaction.append(table, key, value);
        }
        transaction.commit();
        m_waiting_bytes = 0;
    }

    const Database& m_database;
    const SortedInput& m_data;
    StoreState m_state;
    PerType<IdMap<CellBox>> m_boxes;
    std::map<Table, LinkSorter> m_sorters;
    Extent m_extent;
    std::vector<std::tuple<Table, std::string, std::string>> m_waiting;
    size_t m_waiting_bytes = 0;
};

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

StoreBuilder::StoreBuilder(const Path& folder, bool replace)
    : m_folder(made_folder(folder), Access::write), m_file(m_folder.new_data_file()) {
    if (m_folder.data_file() && !replace) {
        fail("there is already a store in {}; add --replace to replace it", folder.string());
    }
    m_folder.remove_leftovers();
}

StoreBuilder::~StoreBuilder() {
    m_database.reset();
    try {
        m_folder.remove_leftovers();
    } catch (const std::exception& error) {
        log::debug("the next import will remove the unfinished store: {}", error.what());
    }
}

StoreState StoreBuilder::fill(const SortedInput& data, std::optional<Time> keep_history) {
    data.require_unmixed();
    return Filler(m_database.emplace(m_file, Database::Mode::create), data, state_of_import(data, keep_history)).fill();
}

void StoreBuilder::write(const std::function<void(Transaction&)>& change) {
    Transaction transaction(*m_database, Access::write);
    change(transaction);
    transaction.commit();
}

void StoreBuilder::publish() {
    m_folder.adopt(m_file);
}

} // namespace osmdex
