#include "io/sorted_input.hpp"

#include "base/error.hpp"
#include "base/log.hpp"

#include <numeric>

namespace osmdex {
namespace {

/// Of two copies that rank the same, the later in the input wins.
auto rank_of(const Object& object) {
    return std::tuple(object.type, object.id, object.state != State::implied, object.version,
                      object.state == State::deleted, object.timestamp);
}

/// Overpass may give an object's tags, its members and its position in separate copies, some without metadata.
void complete_from(const Object& copy, Object& object) {
    if (!object.visible() || copy.state == State::deleted || (copy.version != object.version && copy.version != 0)) {
        return;
    }
    const auto fill = [&](auto& own, const auto& other, bool own_missing, bool other_missing, bool equal) {
        if (own_missing) {
            own = other;
        } else if (object.id < 0 && copy.visible() && !other_missing && !equal) {
            fail("{} stands for two different objects; files from an editor each count their new objects from -1, so "
                 "merge the layers there, or import the files under separate names",
                 to_string(object.object_id()));
        }
    };
    const auto fill_list = [&](auto& own, auto other) {
        fill(own, other, own.empty(), other.empty(), std::ranges::equal(own, other));
    };
    fill(object.location, copy.location, !object.location.known(), !copy.location.known(),
         object.location == copy.location);
    fill_list(object.tags, copy.tags);
    fill_list(object.nodes, copy.nodes);
    fill_list(object.members, copy.members);
}

bool is_strictly_sorted(std::span<const Object> objects) {
    const auto out_of_order = [](const Object& a, const Object& b) { return a.object_id() >= b.object_id(); };
    return std::ranges::adjacent_find(objects, out_of_order) == objects.end();
}

} // namespace

struct SortedInput::Packer {
    void pack(bool keep_history) {
        auto& objects = buffer.objects;
        if (!is_strictly_sorted(objects)) {
            sort_and_drop_duplicates(keep_history);
        }
        for (size_t i = 0; i < objects.size(); ++i) {
            const bool follows = i > 0 && objects[i - 1].object_id() == objects[i].object_id();
            objects[i].time = std::max(objects[i].timestamp, follows ? objects[i - 1].time : 0);
            newest_edit = std::max<Time>(newest_edit, objects[i].time);
        }
        blocks = encode_blocks(objects);
        buffer.clear();
    }

    void sort_and_drop_duplicates(bool keep_history) {
        order.clear();
        for (const Object& object : buffer.objects) {
            order.push_back(&object);
        }
        std::ranges::stable_sort(order, [](const Object* a, const Object* b) {
            return a->id != b->id && a->type == b->type ? a->id < b->id : rank_of(*a) < rank_of(*b);
        });
        kept.clear();
        for (const Object* object : order) {
            const bool repeats = !kept.empty() && kept.back().object_id() == object->object_id();
            const bool follows_real = repeats && kept.back().state != State::implied;
            if (!repeats || (keep_history && follows_real && kept.back().version != object->version)) {
                kept.push_back(*object);
            } else {
                duplicates += follows_real ? 1 : 0;
                complete_from(std::exchange(kept.back(), *object), kept.back());
            }
        }
        std::swap(kept, buffer.objects);
    }

    ObjectBuffer buffer;
    std::vector<const Object*> order;
    std::vector<Object> kept;
    std::vector<Block> blocks;
    uint64_t duplicates = 0;
    Time newest_edit = 0;
};

SortedInput::SortedInput(const std::vector<InputFile>& inputs, Progress& progress) {
    uint64_t total_size = 0;
    for (const InputFile& input : inputs) {
        total_size += input.file.size();
    }
    progress.begin("reading", total_size, Progress::Unit::bytes);
    for (const InputFile& input : inputs) {
        naming_file(input.name, [&] { read_file(input, progress); });
    }
    for (const Type type : all_types) {
        merge_overlaps(type, progress);
    }
    if (m_duplicates > 0) {
        log::info("skipped {} repeated or older copies of objects; the newest version of each is kept", m_duplicates);
    }
}

void SortedInput::read_file(const InputFile& input, Progress& progress) {
    struct Job : Packer {
        OsmReader::Piece piece;
        uint64_t bytes = 0;
    };
    const auto reader = OsmReader::open(input);
    const bool is_history = reader->header.content == FileHeader::Content::history;
    uint64_t offset = 0;
    const auto read = [&](Job& job) {
        job.piece = reader->next();
        if (reader->header.content == FileHeader::Content::changes) {
            fail("this is a change file, not a data file; apply it with `osmdex update`");
        }
        job.bytes = reader->offset() - std::exchange(offset, reader->offset());
        return job.piece != nullptr;
    };
    const auto work = [&](Job& job) {
        std::exchange(job.piece, nullptr)(job.buffer);
        job.pack(is_history);
    };
    run_pipeline<Job>(read, work, [&](Job& job) {
        keep(job);
        progress.advance(job.bytes);
    });

    const FileHeader& header = reader->header;
    if (m_files_read++ == 0) {
        m_header = header;
    } else {
        if (header.feed_url != m_header.feed_url || header.sequence != m_header.sequence) {
            m_header.sequence.reset();
        }
        if (header.feed_url != m_header.feed_url) {
            m_header.feed_url.clear();
        }
        m_header.timestamp = std::min(m_header.timestamp, header.timestamp); // none if either has none
    }
    m_keep_history = m_keep_history || is_history;
    m_header.content = m_keep_history ? FileHeader::Content::history : FileHeader::Content::snapshot;
}

void SortedInput::keep(Packer& packer) {
    for (const Block& block : packer.blocks) {
        m_entries[block.type].push_back({block.first, block.last, m_bytes.append(block.bytes),
                                         static_cast<uint32_t>(block.bytes.size()), block.versions});
    }
    packer.blocks.clear();
    m_duplicates += std::exchange(packer.duplicates, 0);
    m_newest_edit = std::max(m_newest_edit, packer.newest_edit);
}

// Each block is sorted in itself. Where blocks overlap, the ids are cut into ranges, and each range is packed anew
// from the blocks that reach into it. A sorted file has no overlaps and costs nothing here.
void SortedInput::merge_overlaps(Type type, Progress& progress) {
    struct Job : Packer {
        Id from = 0;
        Id before = 0;
        std::vector<std::pair<uint64_t, std::string>> sources;
    };
    std::vector<Entry> entries = std::exchange(m_entries[type], {});
    std::ranges::sort(entries, {}, &Entry::first);
    std::vector<Entry> tangled;
    for (size_t i = 0, start = 0, reach = 0; i < entries.size(); ++i) {
        reach = entries[i].last > entries[reach].last ? i : reach;
        if (i + 1 == entries.size() || entries[i + 1].first > entries[reach].last) {
            auto& target = start == i ? m_entries[type] : tangled;
            std::copy(&entries[start], &entries[i] + 1, std::back_inserter(target));
            start = i + 1;
        }
    }
    if (tangled.empty()) {
        return;
    }
    progress.begin(fmt::format("sorting {}s", name_of(type)));
    std::mutex scratch_in_use;
    std::vector<Entry> open;
    size_t next = 0;
    Id reach = lowest_id;
    const auto read = [&](Job& job) {
        if (next == tangled.size()) {
            return false;
        }
        job.from = tangled[next].first;
        std::erase_if(open, [&](const Entry& entry) { return entry.last < job.from; });
        // At least as many new blocks as old ones, so that reading the old ones again at most doubles the work.
        const size_t wanted = std::max<size_t>(16, 2 * open.size());
        do { // A range ends at a gap, as a block that needs no merging may lie there.
            reach = std::max(reach, open.emplace_back(tangled[next++]).last);
        } while (next < tangled.size() && tangled[next].first <= reach &&
                 (open.size() < wanted || tangled[next].first == open.back().first));
        job.before = next < tangled.size() ? tangled[next].first : std::numeric_limits<Id>::max();
        const std::scoped_lock lock(scratch_in_use);
        for (const Entry& entry : open) {
            job.sources.emplace_back(entry.offset, bytes_of(entry));
        }
        return true;
    };
    const auto work = [&](Job& job) {
        std::ranges::sort(job.sources);
        auto& objects = job.buffer.objects;
        for (const auto& [offset, bytes] : std::exchange(job.sources, {})) {
            const auto known = static_cast<ptrdiff_t>(objects.size());
            decode_block(type, bytes, job.buffer);
            const auto outside = [&](const Object& object) { return object.id < job.from || object.id >= job.before; };
            objects.erase(std::remove_if(objects.begin() + known, objects.end(), outside), objects.end());
        }
        progress.advance(objects.size());
        job.pack(m_keep_history);
    };
    run_pipeline<Job>(read, work, [&](Job& job) {
        const std::scoped_lock lock(scratch_in_use);
        keep(job);
    });
    std::ranges::sort(m_entries[type], {}, &Entry::first);
}

std::string SortedInput::bytes_of(const Entry& entry) const {
    std::string bytes(entry.size, '\0');
    m_bytes.read(entry.offset, bytes.data(), bytes.size());
    return bytes;
}

std::optional<Id> SortedInput::find_block(Type type, Id from) const {
    const auto found = std::ranges::lower_bound(m_entries[type], from, {}, &Entry::last);
    return found == m_entries[type].end() ? std::nullopt : std::optional(found->last);
}

std::string SortedInput::block_bytes(Type type, Id last) const {
    return bytes_of(*std::ranges::lower_bound(m_entries[type], last, {}, &Entry::last));
}

void SortedInput::read_block(Type type, Id last, ObjectBuffer& buffer) const {
    decode_block(type, block_bytes(type, last), buffer);
}

uint64_t SortedInput::version_count(Type type) const {
    return std::transform_reduce(m_entries[type].begin(), m_entries[type].end(), uint64_t{0}, std::plus{},
                                 std::mem_fn(&Entry::versions));
}

} // namespace osmdex
