#include "store/database/database.hpp"

#include "base/output_file.hpp"
#include "base/stop.hpp"
#include "store/database/head.hpp"

#include <fcntl.h>
#include <map>
#include <random>
#include <ranges>
#include <set>

namespace osmdex {
namespace {

File open_listed(const Path& file) {
    std::error_code error;
    if (!std::filesystem::exists(file, error) && !error) {
        fail_as_damaged(file, "is missing");
    }
    return {file, O_RDONLY};
}

std::string read_head(const Path& head) {
    return open_listed(head).read_all();
}

/// All that a process has open of one file share a descriptor, as the planet has hundreds of segments. A name is
/// random, and so never stands for two contents.
std::shared_ptr<const Segment> open_segment(const Path& folder, const SegmentInfo& info) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const Segment>> opened;
    const Path path = folder / info.name;
    const std::scoped_lock lock(mutex);
    if (auto segment = opened[path].lock()) {
        return segment;
    }
    std::erase_if(opened, [](const auto& entry) { return entry.second.expired(); });
    auto segment = std::make_shared<const Segment>(open_listed(path), path, info);
    opened[path] = segment;
    return segment;
}

std::set<std::string> listed_names(const Path& head) {
    std::set<std::string> names;
    for (const auto& layer : decode_head(read_head(head), head)) {
        for (const SegmentInfo& segment : layer) {
            names.insert(segment.name);
        }
    }
    return names;
}

void write_head(const Path& head, const Layers& layers) {
    const File folder(head.parent_path(), O_RDONLY | O_DIRECTORY);
    OutputFile output(head, OutputFile::Existing::overwrite);
    output.write(encode_head(layers));
    output.file().sync();
    folder.sync(); // the segments' names must be on the disk before a head that lists them
    output.commit();
    folder.sync();
}

/// How many of the newest layers to merge into the one after them. Each layer then has over four times the size of all
/// newer ones together, so there are few, and what they hide wastes at most a fifth of the room.
size_t layers_to_merge(std::span<const SegmentLayer> layers) {
    constexpr uint64_t growth = 4;
    constexpr uint64_t too_small_for_a_layer = 16384;
    size_t count = 0;
    uint64_t newer = 0;
    for (size_t i = 1; i < layers.size(); ++i) {
        newer += size_of(layers[i - 1]);
        if (size_of(layers[i]) <= std::max(growth * newer, too_small_for_a_layer)) {
            count = i;
        }
    }
    return count;
}

} // namespace

void Database::create(const Path& head) {
    write_head(head, {});
}

Layers Database::open_layers() const {
    while (true) {
        const Path head = m_find_head();
        std::string bytes;
        try {
            bytes = read_head(head);
            Layers layers;
            for (const auto& listed : decode_head(bytes, head)) {
                SegmentLayer& layer = layers.emplace_back();
                for (const SegmentInfo& info : listed) {
                    layer.push_back(open_segment(head.parent_path(), info));
                }
            }
            return layers;
        } catch (const Error&) {
            // The writer may have merged a file away since the head was read. Then there is a newer head.
            if (m_find_head() == head && read_head(head) == bytes) {
                throw;
            }
        }
    }
}

SegmentLayer Database::write_layer(const std::function<void(const AddEntry&)>& fill) const {
    const Path head = m_find_head();
    SegmentLayer layer;
    std::optional<SegmentWriter> writer;
    const auto finish_segment = [&] {
        layer.push_back(open_segment(head.parent_path(), writer->finish()));
        writer.reset();
    };
    fill([&](std::string_view key, std::optional<std::string_view> value) {
        if (!writer) {
            std::random_device random;
            const Path path = fmt::format("{}.{:08x}{:08x}", head.string(), random(), random());
            File file(path, O_WRONLY | O_CREAT | O_EXCL);
            file.take_access_from(head);
            writer.emplace(std::move(file), path.filename());
        }
        writer->add(key, value);
        if (writer->size() >= m_segment_size) {
            finish_segment();
        }
    });
    if (writer) {
        finish_segment();
    }
    return layer;
}

size_t Database::merge_unpublished(Layers& layers, size_t unpublished) const {
    const size_t count = layers_to_merge(std::span(layers).first(unpublished));
    if (count == 0) {
        return unpublished;
    }
    const auto sources = std::span(layers).first(count + 1);
    SegmentLayer merged = write_layer([&](const AddEntry& add) {
        for (LayerCursor cursor(sources, ""); !cursor.at_end(); cursor.next()) {
            throw_if_stopped();
            add(cursor.key(), cursor.value());
        }
    });
    for (const auto& segment : sources | std::views::join) {
        std::error_code ignored; // what is left goes when the transaction ends
        std::filesystem::remove(m_find_head().parent_path() / segment->info().name, ignored);
    }
    layers.erase(layers.begin(), layers.begin() + static_cast<ptrdiff_t>(count));
    layers.front() = std::move(merged);
    return unpublished - count;
}

void Database::publish(Layers layers) const {
    std::erase_if(layers, [](const SegmentLayer& layer) { return layer.empty(); });
    if (const size_t count = layers_to_merge(layers); count > 0) {
        merge_into_next(layers, count);
    }
    replace_head(layers);
}

// It goes through the older layer one segment at a time, and frees each before the next. Until the end the newer layers
// stay on top, where they only repeat what has been merged.
void Database::merge_into_next(Layers& layers, size_t count) const {
    const bool is_oldest = count + 1 == layers.size();
    SegmentLayer& target = layers[count];
    std::string from;
    for (size_t next = 0; next < target.size();) {
        const bool is_last = next + 1 == target.size();
        const std::string through = target[next]->info().last_key;
        const auto is_within = [&](const LayerCursor& cursor) {
            return !cursor.at_end() && (is_last || cursor.key() <= through);
        };
        if (!is_within(LayerCursor(std::span(layers).first(count), from))) {
            ++next;
            from = through + '\0';
            continue;
        }
        const SegmentLayer merged = write_layer([&](const AddEntry& add) {
            const auto sources = std::span(layers).first(count + 1);
            for (LayerCursor cursor(sources, from); is_within(cursor); cursor.next()) {
                // Below the oldest layer there is nothing for an erased key to hide.
                if (!is_oldest || !cursor.is_erased()) {
                    add(cursor.key(), cursor.value());
                }
            }
        });
        const auto gap = target.erase(target.begin() + static_cast<ptrdiff_t>(next));
        target.insert(gap, merged.begin(), merged.end());
        next += merged.size();
        from = through + '\0';
        if (!is_last) {
            replace_head(layers);
            if (stop_requested()) {
                return; // the next change begins the merge again
            }
        }
    }
    layers.erase(layers.begin(), layers.begin() + static_cast<ptrdiff_t>(count));
}

void Database::replace_head(const Layers& layers) const {
    const Path head = m_find_head();
    const std::set<std::string> synced = listed_names(head);
    for (const SegmentLayer& layer : layers) {
        for (const auto& segment : layer) {
            if (!synced.contains(segment->info().name)) {
                segment->sync();
            }
        }
    }
    write_head(head, layers);
    remove_unlisted();
}

void Database::remove_unlisted() const {
    const Path head = m_find_head();
    const std::set<std::string> listed = listed_names(head);
    const std::string prefix = head.filename().string() + ".";
    remove_files(head.parent_path(), [&](const Path& file) {
        const std::string name = file.filename();
        const bool is_draft_of_head = name.starts_with("." + prefix);
        return is_draft_of_head || (name.starts_with(prefix) && !listed.contains(name));
    });
}

} // namespace osmdex
