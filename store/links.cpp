#include "store/links.hpp"

#include "base/algorithms.hpp"
#include "base/context.hpp"
#include "base/parallel.hpp"
#include "base/stop.hpp"
#include "base/varint.hpp"

#include <queue>
#include <tbb/parallel_sort.h>

namespace osmdex {
namespace {

using StoreBlock = std::function<void(std::string_view, std::string_view)>;

/// Packs sorted links into blocks, each under the key of its last link.
class LinkPacker {
public:
    /// Four blocks of this size fill a page.
    static constexpr size_t full_block = 970;

    explicit LinkPacker(StoreBlock store, size_t block_size = full_block)
        : m_store(std::move(store)), m_block_size(block_size) {}

    void add(Link link) {
        if (m_text.size() > 0 && link == m_previous) {
            return;
        }
        if (m_text.size() >= m_block_size) {
            finish();
        }
        VarintWriter out(m_text);
        out.delta(m_previous.from, link.from);
        out.delta(m_previous.to, link.to);
    }

    void finish() {
        if (m_text.size() > 0) {
            m_store(number_key(m_previous.from) + number_key(m_previous.to), m_text.view());
        }
        m_text.clear();
        m_previous = {};
    }

private:
    StoreBlock m_store;
    size_t m_block_size;
    Text m_text;
    Link m_previous;
};

std::vector<Link> unpack_links(std::string_view block) {
    std::vector<Link> links;
    links.reserve(block.size() / 2);
    Link previous;
    for (VarintReader in(block); !in.at_end();) {
        links.push_back({in.delta(previous.from), in.delta(previous.to)});
    }
    if (links.empty()) {
        VarintReader::damaged();
    }
    return links;
}

} // namespace

std::vector<Link> find_links(const Transaction& transaction, Table table, std::span<const KeyRange> ranges) {
    std::vector<Link> found;
    std::vector<Link> block;
    std::string block_key;
    for (const auto& [first, last] : ranges) {
        for (bool more = true; more;) {
            auto link = std::ranges::lower_bound(block, first, {}, &Link::from);
            for (; link != block.end() && link->from <= last; ++link) {
                found.push_back(*link);
            }
            if ((more = link == block.end())) {
                const auto next = transaction.seek(table, std::max(number_key(first), block_key + '\0'));
                if (!next) {
                    return found;
                }
                block_key = next->key;
                block = unpack_links(next->value);
            }
        }
    }
    return found;
}

void insert_links(Transaction& transaction, Table table, std::vector<Link> links) {
    sort_unique(links);
    for (auto next = links.begin(); next != links.end();) {
        auto block = transaction.seek(table, number_key(next->from) + number_key(next->to));
        const bool past_the_end = !block;
        block = past_the_end ? transaction.last(table) : block;
        const std::vector<Link> stored = block ? unpack_links(block->value) : std::vector<Link>{};
        const auto end = past_the_end ? links.end() : std::upper_bound(next, links.end(), stored.back());
        std::vector<Link> merged;
        std::set_union(stored.begin(), stored.end(), std::exchange(next, end), end, std::back_inserter(merged));
        if (merged.size() == stored.size()) {
            continue;
        }
        if (block) {
            transaction.erase(table, std::string(block->key));
        }
        // A block may grow by half before it splits, or each insertion would leave a crumb behind.
        const bool splits =
            merged.size() > stored.size() * 3 / 2 || block->value.size() > LinkPacker::full_block * 3 / 2;
        LinkPacker packer([&](std::string_view key, std::string_view value) { transaction.put(table, key, value); },
                          splits ? LinkPacker::full_block : SIZE_MAX);
        std::ranges::for_each(merged, [&](Link link) { packer.add(link); });
        packer.finish();
    }
}

void LinkSorter::add(std::span<const Link> links) {
    append(m_buffer, links);

    if (m_buffer.size() * sizeof(Link) > memory_budget().link_sorter()) {
        spill();
    }
}

void LinkSorter::spill() {
    within_thread_limit([&] { tbb::parallel_sort(m_buffer.begin(), m_buffer.end()); });
    auto& run = m_runs.emplace_back();
    constexpr size_t run_block = 32768;
    LinkPacker packer(
        [&](std::string_view, std::string_view bytes) { run.emplace_back(m_spilled.append(bytes), bytes.size()); },
        run_block);
    std::ranges::for_each(m_buffer, [&](Link link) { packer.add(link); });
    packer.finish();
    m_buffer.clear();
}

void LinkSorter::finish(const StoreBlock& store) {
    spill();
    m_buffer.shrink_to_fit();
    struct Cursor {
        size_t next_block = 0;
        std::vector<Link> links; ///< what is left of the current block, last first
    };
    std::vector<Cursor> cursors(m_runs.size());
    std::priority_queue<std::pair<Link, size_t>, std::vector<std::pair<Link, size_t>>, std::greater<>> heads;
    const auto advance = [&](size_t run) {
        Cursor& cursor = cursors[run];
        if (cursor.links.empty() && cursor.next_block < m_runs[run].size()) {
            throw_if_stopped();
            const auto [offset, size] = m_runs[run][cursor.next_block++];
            std::string bytes(size, '\0');
            m_spilled.read(offset, bytes.data(), size);
            cursor.links = unpack_links(bytes);
            std::ranges::reverse(cursor.links);
        }
        if (!cursor.links.empty()) {
            heads.emplace(cursor.links.back(), run);
            cursor.links.pop_back();
        }
    };
    for (size_t run = 0; run < m_runs.size(); ++run) {
        advance(run);
    }
    LinkPacker packer(store);
    while (!heads.empty()) {
        const auto [link, run] = heads.top();
        heads.pop();
        packer.add(link);
        advance(run);
    }
    packer.finish();
}

} // namespace osmdex
