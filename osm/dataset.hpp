#pragma once

#include "base/parallel.hpp"
#include "base/varint.hpp"
#include "osm/block.hpp"
#include "osm/block_cache.hpp"
#include "osm/object_buffer.hpp"

#include <optional>
#include <vector>

namespace osmdex {

/// Objects sorted by type, id and version, in blocks: input files, or a store. Threads may share one.
class Dataset {
public:
    explicit Dataset(uint64_t cache_bytes = memory_budget().block_cache()) : m_cache(*this, cache_bytes) {}
    virtual ~Dataset() = default;

    /// The last id of the first block that reaches `from`. That id names the block.
    virtual std::optional<Id> find_block(Type type, Id from) const = 0;

    /// A block, as osm/block.hpp encodes it.
    virtual std::string block_bytes(Type type, Id last) const = 0;

    /// A view may pass over a block by its bytes, which spell out all its keys and values.
    virtual bool is_worth_decoding(std::string_view /*bytes*/) const { return true; }

    /// Appends the objects of a block to `buffer`.
    void read_block(Type type, Id last, ObjectBuffer& buffer) const {
        const std::string bytes = block_bytes(type, last);
        if (!is_worth_decoding(bytes)) {
            return;
        }
        decode_block(type, bytes, buffer);
        if (buffer.objects.empty() || buffer.objects.back().id != last) {
            VarintReader::damaged();
        }
    }

    /// How many versions of that type there are.
    virtual uint64_t version_count(Type type) const = 0;

    /// How many blocks are worth handing to a thread at once. A relation stands for far more work than its bytes.
    virtual size_t blocks_per_job(Type type) const { return type == Type::relation ? 1 : 4; }

    /// Sorted candidates for the entities that have ever reached into one of the boxes. Nothing if there is no index to
    /// tell.
    virtual std::optional<std::vector<ObjectId>> entities_in(std::span<const Box> /*boxes*/) const {
        return std::nullopt;
    }

    uint64_t total_versions() const {
        return version_count(Type::node) + version_count(Type::way) + version_count(Type::relation);
    }

    /// For its ObjectReaders.
    BlockCache& cache() const { return m_cache; }

private:
    mutable BlockCache m_cache;
};

/// Runs the objects of one type, from the block that reaches id `from` on, through a pipeline (see run_pipeline):
/// `work(state, objects)` gets them a block at a time on all cores, and `write(state)` follows every few blocks,
/// in order.
template <typename State, typename Work, typename Write, typename... Arguments>
void scan_from(const Dataset& data, Type type, Id from, Work work, Write write, const Arguments&... arguments) {
    struct Slot {
        explicit Slot(const Arguments&... arguments) : state(arguments...) {}

        State state;
        std::vector<Id> blocks;
        ObjectBuffer buffer;
    };
    const size_t blocks_per_job = data.blocks_per_job(type);
    std::optional<Id> next = data.find_block(type, from);
    const auto read = [&](Slot& slot) {
        for (slot.blocks.clear(); next && slot.blocks.size() < blocks_per_job;
             next = data.find_block(type, *next + 1)) {
            slot.blocks.push_back(*next);
        }
        return !slot.blocks.empty();
    };
    const auto decode = [&](Slot& slot) {
        for (const Id block : slot.blocks) {
            slot.buffer.clear();
            data.read_block(type, block, slot.buffer);
            work(slot.state, std::span<const Object>(slot.buffer.objects));
        }
    };
    run_pipeline<Slot>(read, decode, [&](Slot& slot) { write(slot.state); }, arguments...);
}

/// `scan_from` the first object.
template <typename State, typename Work, typename Write, typename... Arguments>
void scan(const Dataset& data, Type type, Work work, Write write, const Arguments&... arguments) {
    scan_from<State>(data, type, lowest_id, work, write, arguments...);
}

} // namespace osmdex
