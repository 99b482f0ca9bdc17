#include "store/filler.hpp"

#include "osm/id_map.hpp"
#include "store/indexes.hpp"
#include "store/packing.hpp"
#include "store/store.hpp"

namespace osmdex {
namespace {

class Filler {
public:
    Filler(const FillOptions& options, const AppendEntry& append) : m_options(options), m_append(append) {}

    Filled fill(const Dataset& data) {
        progress().begin("storing", data.total_versions());
        for (const Type type : all_types) {
            scan<Job>(
                data, type, [&](Job& job, std::span<const Object> objects) { pack(job, objects); },
                [&](Job& job) { take(job, type); });
            m_boxes[type].finish();
        }
        progress().begin("linking");
        for (auto& [table, sorter] : m_sorters) {
            sorter.finish(table, m_append);
        }
        return m_filled;
    }

private:
    struct Job {
        std::vector<Block> blocks;
        std::vector<std::pair<Id, CellBox>> boxes;
        std::vector<Location> locations; ///< enough of the nodes' to give the extent
        LinkSets links;
        uint64_t versions_read = 0;
        uint64_t objects = 0;
        PerType<IdMap<CellBox>::Hint> hints;
    };

    void pack(Job& job, std::span<const Object> objects) const {
        size_t kept_count = 0;
        for_each_object(objects, [&](Versions all) {
            const Versions versions = m_options.horizon.kept(all);
            kept_count += versions.size();
            job.objects += versions.back().visible() ? 1 : 0;
            link(job, versions);
        });
        for (const Object& version : objects) {
            if (m_options.link_changesets_from && version.time >= *m_options.link_changesets_from) {
                link_changeset(version, job.links);
            }
        }
        if (m_options.also) {
            m_options.also(objects);
        }
        job.versions_read += objects.size();

        std::vector<Object> kept;
        if (kept_count < objects.size() || std::ranges::any_of(objects, &Object::is_modified)) {
            for_each_object(objects, [&](Versions all) { kept.append_range(m_options.horizon.kept(all)); });
            std::ranges::for_each(kept, [](Object& version) { version.is_modified = false; });
            objects = kept;
        }
        std::ranges::move(pack_blocks(objects), std::back_inserter(job.blocks));
    }

    void link(Job& job, Versions versions) const {
        const Object& latest = versions.back();
        const CellBox box = all_time_box(versions, [&](ObjectId member) {
            const CellBox* found = m_boxes[member.type].find(member.id, job.hints[member.type]);
            return found != nullptr ? *found : CellBox{};
        });
        if (latest.location.known() && (job.boxes.empty() || job.boxes.back().second != box)) {
            job.locations.push_back(latest.location);
        }
        job.boxes.emplace_back(latest.id, box);
        link_cells(versions, box, job.links);
        for (const Object& version : versions) {
            link_members(version, job.links);
        }
    }

    void take(Job& job, Type type) {
        for (const Block& block : std::exchange(job.blocks, {})) {
            m_append(table_of(type), number_key(block.last), block.bytes);
            m_filled.versions.at(static_cast<size_t>(type)) += block.versions;
        }
        for (const auto& [id, box] : job.boxes) {
            m_boxes[type].add(id, box);
        }
        job.boxes.clear();
        for (const Location location : std::exchange(job.locations, {})) {
            m_filled.extent.add(location);
            m_filled.box.extend(location);
        }
        for (auto& [table, links] : job.links) {
            m_sorters[table].add(links);
            links.clear();
        }
        m_filled.objects.at(static_cast<size_t>(type)) += std::exchange(job.objects, 0);
        progress().advance(std::exchange(job.versions_read, 0));
    }

    const FillOptions& m_options;
    const AppendEntry& m_append;
    Filled m_filled;
    PerType<IdMap<CellBox>> m_boxes;
    std::map<Table, LinkSorter> m_sorters;
};

} // namespace

Filled fill_tables(const Dataset& data, const FillOptions& options, const AppendEntry& append) {
    return Filler(options, append).fill(data);
}

} // namespace osmdex
