#include "input/sorted_input.hpp"

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"

#include <numeric>
#include <queue>

namespace osmdex {
namespace {

/// Sorts objects by type and id, and the copies of one object so that the one to keep comes last. Of two copies that
/// rank the same, the later in the input wins.
auto rank_of(const Object& object) {
    return std::tuple(object.type, object.id, object.state != State::implied, object.version,
                      object.state == State::deleted, object.is_modified, object.timestamp);
}

/// Throws if `copy` is an edit from an editor that `winner`, which ranks higher, would undo.
void refuse_lost_edit(const Object& copy, const Object& winner) {
    // Two visible copies of a new object (one with a negative id) are left to `complete_from`, which compares them
    // field by field.
    if (!copy.is_modified || has_same_content(copy, winner) || (copy.id < 0 && winner.visible())) {
        return;
    }
    if (copy.version != winner.version) {
        fail("{} was edited from version {}, but another file has version {}; update the data in the editor, and save "
             "it again",
             to_string(copy.object_id()), copy.version, winner.version);
    }
    fail("{} is changed in two different ways by files from an editor; merge the layers there",
         to_string(copy.object_id()));
}

/// Fills in what `object` lacks from another copy of it. Overpass may give an object's tags, its members and its
/// location in separate copies, some without metadata.
void complete_from(const Object& copy, Object& object) {
    if (!object.visible() || copy.state == State::deleted || (copy.version != object.version && copy.version != 0)) {
        return;
    }
    if (object.is_modified && object.id > 0) {
        return; // it was changed in an editor, so what it lacks was removed on purpose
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

FileHeader with_possible_time(FileHeader header, const std::string& name) {
    if (header.timestamp && (*header.timestamp <= 0 || is_in_future(*header.timestamp))) {
        log::warning("{}: the time in its header is not between 1970 and now, and is not used", name);
        header.timestamp.reset();
    }
    return header;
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
            if (objects[i].time > newest_edit.time) {
                newest_edit = {objects[i].time, objects[i].object_id()};
            }
        }
        blocks = encode_blocks(objects);
        describe_blocks();
        buffer.clear();
    }

    void describe_blocks() {
        for (std::span<const Object> rest = buffer.objects; const Block& block : blocks) {
            Entry entry{block.first, block.last, 0, 0, static_cast<uint32_t>(block.bytes.size()), block.versions};
            for_each_object(rest.first(block.versions), [&](Versions versions) { entry.past.add(versions); });
            entries.push_back(entry);
            rest = rest.subspan(block.versions);
        }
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
                refuse_lost_edit(kept.back(), *object);
                const Object replaced = std::exchange(kept.back(), *object);
                complete_from(replaced, kept.back());
            }
        }
        std::swap(kept, buffer.objects);
    }

    ObjectBuffer buffer;
    std::vector<const Object*> order;
    std::vector<Object> kept;
    std::vector<Block> blocks;
    std::vector<Entry> entries; ///< one for each block; `keep` fills in `offset` and `order`
    uint64_t duplicates = 0;
    DatedObject newest_edit;
};

class SortedInput::View : public Dataset {
public:
    View(const SortedInput& input, const Entries& entries) : Dataset(0), m_input(input), m_entries(entries) {}

    std::optional<Id> find_block(Type type, Id from) const override {
        return SortedInput::find_block(m_entries[type], from);
    }
    std::string block_bytes(Type type, Id last) const override { return m_input.block_bytes(m_entries[type], last); }
    uint64_t version_count(Type type) const override { return SortedInput::version_count(m_entries[type]); }

private:
    const SortedInput& m_input;
    const Entries& m_entries;
};

SortedInput::SortedInput(const std::vector<InputFile>& inputs) {
    m_entries_by_file.resize(inputs.size() > 1 ? inputs.size() : 0);
    for (const InputFile& input : inputs) {
        const Time newest_before = m_newest_edit.time;
        naming_file(input.name, [&] { add_file(input); });
        if (m_newest_edit.time > newest_before) {
            m_newest_file = input.name;
        }
    }
    m_keep_history = !m_history_file.empty();
    if (m_keep_history && !m_plain_file.empty()) {
        log::info("{} holds only one moment, so the past in {} is not used", m_plain_file, m_history_file);
    }

    for (const Type type : all_types) {
        m_entries[type] = merge(type, std::move(m_entries[type]));
    }
    if (m_duplicates > 0) {
        log::info("skipped {} repeated or older copies of objects; the newest version of each is kept", m_duplicates);
    }
}

void SortedInput::require_past_edits() const {
    if (is_in_future(m_newest_edit.time)) {
        fail("{}: {} is dated {}, which is in the future; correct the file, or this machine's clock", m_newest_file,
             to_string(m_newest_edit.object), format_time(m_newest_edit.time));
    }
}

void SortedInput::require_unmixed() const {
    if (!m_history_file.empty() && !m_plain_file.empty()) {
        fail("{} holds a history, but {} only one moment, so their past together is unknown; give history files "
             "alone, or cut them to their latest state with `osmium time-filter`",
             m_history_file, m_plain_file);
    }
}

// Only PBF has a mark for a history file. Any other is known by its name, or else by what it holds, so all versions are
// kept until the whole file has been seen.
void SortedInput::add_file(const InputFile& input) {
    progress().begin("reading", input.file.size(), Progress::Unit::bytes);
    const auto reader = OsmReader::open(input);
    FileSummary summary{input.name, {}};
    Entries entries = read_file(*reader, summary);
    PastCounts<uint64_t> past;
    for (const Type type : all_types) {
        entries[type] = merge(type, std::move(entries[type]));
        std::ranges::for_each(entries[type], [&](const Entry& entry) { past.add(entry.past); });
    }
    const bool has_history = is_history(input.name, reader->header, past);
    for (const Type type : all_types) {
        if (!has_history) {
            drop_superseded(type, entries[type]);
        }
        summary.highest_ids[type] = entries[type].empty() ? 0 : entries[type].back().last;
        m_entries[type].append_range(entries[type]);
    }
    if (!m_entries_by_file.empty()) {
        m_entries_by_file[m_files.size()] = std::move(entries);
    }
    summary.header = with_possible_time(reader->header, input.name);
    summary.header.content = has_history ? FileHeader::Content::history : FileHeader::Content::snapshot;
    m_files.push_back(std::move(summary));
    if (has_history || past.objects > 0) {
        (has_history ? m_history_file : m_plain_file) = input.name;
    }
}

bool SortedInput::is_history(const std::string& name, const FileHeader& header, const PastCounts<uint64_t>& past) {
    if (header.content != FileHeader::Content::history) {
        if (!past.looks_like_history()) {
            return false;
        }
        log::info("{} has earlier versions of its objects, and is read as a history", name);
    }
    if (past.lacks_early_history()) {
        log::info("{} lacks the early versions of {} objects, so its history is whole only from {}", name,
                  past.without_past, format_time(past.last_beginning));
        m_whole_from = std::max<Time>({m_whole_from, past.last_beginning, 1});
    }
    return true;
}

SortedInput::Entries SortedInput::read_file(OsmReader& reader, FileSummary& summary) {
    struct Job : Packer {
        OsmReader::Piece piece;
        uint64_t bytes = 0;
        Box box;
    };
    uint64_t offset = 0;
    const auto read = [&](Job& job) {
        job.piece = reader.next();
        if (reader.header.content == FileHeader::Content::changes) {
            fail("this is a change file, not a data file; apply it with `osmdex update`");
        }
        job.bytes = reader.offset() - std::exchange(offset, reader.offset());
        return job.piece != nullptr;
    };
    const auto work = [&](Job& job) {
        std::exchange(job.piece, nullptr)(job.buffer);
        Box box;
        for (const Object& object : job.buffer.objects) {
            if (object.location.known()) {
                box.extend(object.location);
            }
        }
        job.box = box;
        job.pack(/*keep_history=*/true);
    };
    Entries entries;
    run_pipeline<Job>(read, work, [&](Job& job) {
        for (const Block& block : job.blocks) {
            summary.checksum = summary.checksum * 31 + StringHash{}(block.bytes);
        }
        summary.newest_edit = std::max(summary.newest_edit, job.newest_edit.time);
        summary.box.extend(job.box);
        keep(job, [&](Type type, const Entry& entry) { entries[type].push_back(entry); });
        progress().advance(job.bytes);
    });
    return entries;
}

uint64_t SortedInput::checksum() const {
    return std::ranges::fold_left(m_files, uint64_t{0},
                                  [](uint64_t sum, const FileSummary& file) { return sum * 31 + file.checksum; });
}

std::unique_ptr<Dataset> SortedInput::objects_of_file(size_t index) const {
    return std::make_unique<View>(*this, m_entries_by_file.empty() ? m_entries : m_entries_by_file.at(index));
}

void SortedInput::drop_superseded(Type type, std::vector<Entry>& entries) {
    Packer packer;
    for (const Entry& entry : std::exchange(entries, {})) {
        if (entry.versions == entry.past.objects) {
            entries.push_back(entry);
            continue;
        }
        throw_if_stopped();
        decode_block(type, bytes_of(entry), packer.buffer);
        packer.pack(/*keep_history=*/false);
        keep(packer, [&](Type, const Entry& repacked) { entries.push_back(repacked); });
    }
}

void SortedInput::keep(Packer& packer, const std::function<void(Type, const Entry&)>& list) {
    for (size_t i = 0; i < packer.blocks.size(); ++i) {
        Entry& entry = packer.entries[i];
        entry.offset = entry.order = m_bytes.append(packer.blocks[i].bytes);
        list(packer.blocks[i].type, entry);
    }
    packer.blocks.clear();
    packer.entries.clear();
    m_duplicates += std::exchange(packer.duplicates, 0);
    if (packer.newest_edit.time > m_newest_edit.time) {
        m_newest_edit = packer.newest_edit;
    }
}

// Merging needs all the blocks whose id ranges overlap at one id in memory together. If there are too many for that,
// the input is split into parts, each part is merged by itself, and then the results are merged.
std::vector<SortedInput::Entry> SortedInput::merge(Type type, std::vector<Entry> entries) {
    constexpr uint64_t bytes_per_open_block = 512'000;
    const size_t most_open =
        std::max<size_t>(8, memory_budget().merge_buffers() / (2 * thread_count() + 2) / bytes_per_open_block);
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
            for (Entry entry : merge(type, {at(part), at(part + 1)})) {
                entry.order = at(part)->order;
                merged.push_back(entry);
            }
        }
        entries = std::move(merged);
        std::ranges::sort(entries, {}, &Entry::first);
    }
    return depth > 1 ? merge_once(type, std::move(entries)) : entries;
}

// Each block is sorted in itself. Where blocks overlap, the ids are cut into ranges, and each range is packed anew
// from the blocks that reach into it. A sorted file has no overlaps and costs nothing here.
std::vector<SortedInput::Entry> SortedInput::merge_once(Type type, std::vector<Entry> entries) {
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

    progress().begin(fmt::format("sorting {}s", name_of(type)));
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
        // Blocks that are still open from the last range have to be decoded again. Aim to add at least as many new
        // ones, so that this at most doubles the work.
        const size_t wanted = std::max<size_t>(16, 2 * open.size());
        // Stop at a gap in the ids: a block in `apart` may lie there, and a new block must not span it.
        do {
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
        progress().advance(objects.size());
        job.pack(m_keep_history);
    };
    run_pipeline<Job>(read, work, [&](Job& job) {
        const std::scoped_lock lock(scratch_in_use);
        keep(job, [&](Type, const Entry& entry) { apart.push_back(entry); });
    });
    std::ranges::sort(apart, {}, &Entry::first);
    return apart;
}

std::string SortedInput::bytes_of(const Entry& entry) const {
    std::string bytes(entry.size, '\0');
    m_bytes.read(entry.offset, bytes.data(), bytes.size());
    return bytes;
}

std::optional<Id> SortedInput::find_block(const std::vector<Entry>& entries, Id from) {
    const auto found = std::ranges::lower_bound(entries, from, {}, &Entry::last);
    return found == entries.end() ? std::nullopt : std::optional(found->last);
}

std::string SortedInput::block_bytes(const std::vector<Entry>& entries, Id last) const {
    return bytes_of(*std::ranges::lower_bound(entries, last, {}, &Entry::last));
}

uint64_t SortedInput::version_count(const std::vector<Entry>& entries) {
    return std::transform_reduce(entries.begin(), entries.end(), uint64_t{0}, std::plus{},
                                 std::mem_fn(&Entry::versions));
}

std::optional<Id> SortedInput::find_block(Type type, Id from) const {
    return find_block(m_entries[type], from);
}

std::string SortedInput::block_bytes(Type type, Id last) const {
    return block_bytes(m_entries[type], last);
}

uint64_t SortedInput::version_count(Type type) const {
    return version_count(m_entries[type]);
}

} // namespace osmdex
