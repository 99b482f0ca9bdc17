#include "io/sorted_input.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"

#include <numeric>
#include <queue>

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
        m_entries[type] = merge(type, std::move(m_entries[type]), progress);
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
        for (const Block& block : std::exchange(job.blocks, {})) {
            m_entries[block.type].push_back(keep(block));
            m_checksum = m_checksum * 31 + StringHash{}(block.bytes);
        }
        note_counts(job);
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

SortedInput::Entry SortedInput::keep(const Block& block) {
    const uint64_t offset = m_bytes.append(block.bytes);
    return {block.first, block.last, offset, offset, static_cast<uint32_t>(block.bytes.size()), block.versions};
}

void SortedInput::note_counts(Packer& packer) {
    m_duplicates += std::exchange(packer.duplicates, 0);
    m_newest_edit = std::max(m_newest_edit, packer.newest_edit);
}

// One merge holds all the blocks that reach over an id. Where those are too many, parts of the input go first.
std::vector<SortedInput::Entry> SortedInput::merge(Type type, std::vector<Entry> entries, Progress& progress) {
    constexpr uint64_t bytes_per_open_block = 512'000;
    const size_t most_open = std::max<size_t>(8, memory_budget() / 2 / (2 * thread_count() + 2) / bytes_per_open_block);
    std::ranges::sort(entries, {}, &Entry::first);
    size_t depth = 0;
    for (std::priority_queue<Id, std::vector<Id>, std::greater<>> ends; const Entry& entry : entries) {
        for (ends.push(entry.last); ends.top() < entry.first;) {
            ends.pop();
        }
        depth = std::max(depth, ends.size());
    }
    if (depth > most_open) {
        std::ranges::sort(entries, {}, &Entry::order);
        const size_t parts = std::min(most_open, 2 * (depth / most_open + 1));
        std::vector<Entry> merged;
        for (size_t part = 0; part < parts; ++part) {
            const auto at = [&](size_t i) {
                return entries.begin() + static_cast<ptrdiff_t>(entries.size() * i / parts);
            };
            for (Entry entry : merge(type, {at(part), at(part + 1)}, progress)) {
                entry.order = at(part)->order;
                merged.push_back(entry);
            }
        }
        entries = std::move(merged);
        std::ranges::sort(entries, {}, &Entry::first);
    }
    return depth > 1 ? merge_once(type, std::move(entries), progress) : entries;
}

// Each block is sorted in itself. Where blocks overlap, the ids are cut into ranges, and each range is packed anew
// from the blocks that reach into it. A sorted file has no overlaps and costs nothing here.
std::vector<SortedInput::Entry> SortedInput::merge_once(Type type, std::vector<Entry> entries, Progress& progress) {
    struct Job : Packer {
        Id from = 0;
        Id before = 0;
        std::vector<std::pair<uint64_t, std::string>> sources;
    };
    std::vector<Entry> apart;
    std::vector<Entry> tangled;
    for (size_t i = 0, start = 0, reach = 0; i < entries.size(); ++i) {
        reach = entries[i].last > entries[reach].last ? i : reach;
        if (i + 1 == entries.size() || entries[i + 1].first > entries[reach].last) {
            auto& target = start == i ? apart : tangled;
            std::copy(&entries[start], &entries[i] + 1, std::back_inserter(target));
            start = i + 1;
        }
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
            job.sources.emplace_back(entry.order, bytes_of(entry));
        }
        return true;
    };
    const auto work = [&](Job& job) {
        std::ranges::sort(job.sources);
        auto& objects = job.buffer.objects;
        for (const auto& [order, bytes] : std::exchange(job.sources, {})) {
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
        for (const Block& block : std::exchange(job.blocks, {})) {
            apart.push_back(keep(block));
        }
        note_counts(job);
    });
    std::ranges::sort(apart, {}, &Entry::first);
    return apart;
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
