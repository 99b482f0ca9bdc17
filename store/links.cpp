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

std::string key_of(Link link) {
    return number_key(link.from) + number_key(link.to);
}

void put_links(Transaction& transaction, Table table, std::span<const Link> sorted, size_t block_size) {
    LinkPacker packer(table, std::bind_front(&Transaction::put, &transaction), block_size);
    std::ranges::for_each(sorted, [&](Link link) { packer.add(link); });
    packer.finish();
}

} // namespace

void LinkPacker::add(Link link) {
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

void LinkPacker::finish() {
    if (m_text.size() > 0) {
        m_store(m_table, key_of(m_previous), m_text.view());
    }
    m_text.clear();
    m_previous = {};
}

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

std::vector<Link> find_links(const Transaction& transaction, Table table, std::span<const KeyRange> ranges) {
    std::vector<Link> found;
    std::vector<Link> block;
    std::string block_key;
    for (const auto& [first, last] : ranges) {
        while (true) {
            auto link = std::ranges::lower_bound(block, first, {}, &Link::from);
            for (; link != block.end() && link->from <= last; ++link) {
                found.push_back(*link);
            }
            if (link != block.end()) {
                break; // the range ends in this block, where the next may begin
            }
            const auto next = transaction.seek(table, std::max(number_key(first), block_key + '\0'));
            if (!next) {
                return found;
            }
            block_key = next->key;
            block = unpack_links(next->value);
        }
    }
    return found;
}

void for_each_link_block(const Transaction& transaction, Table table, KeyRange keys,
                         const std::function<void(std::span<const Link>)>& visit) {
    for (auto block = transaction.seek(table, number_key(keys.first)); block;
         block = transaction.seek(table, block->key + '\0')) {
        throw_if_stopped();
        const std::vector<Link> links = unpack_links(block->value);
        visit({std::ranges::lower_bound(links, keys.first, {}, &Link::from),
               std::ranges::upper_bound(links, keys.second, {}, &Link::from)});
        if (links.back().from > keys.second) {
            return;
        }
    }
}

void insert_links(Transaction& transaction, Table table, std::vector<Link> links) {
    sort_unique(links);
    for (auto next = links.begin(); next != links.end();) {
        auto block = transaction.seek(table, key_of(*next));
        const bool past_the_end = !block;
        if (const auto last = past_the_end ? transaction.last_key(table) : std::nullopt) {
            block = transaction.seek(table, *last);
        }
        const std::vector<Link> stored = block ? unpack_links(block->value) : std::vector<Link>{};
        const auto end = past_the_end ? links.end() : std::upper_bound(next, links.end(), stored.back());
        std::vector<Link> merged;
        std::set_union(stored.begin(), stored.end(), std::exchange(next, end), end, std::back_inserter(merged));
        if (merged.size() == stored.size()) {
            continue;
        }
        if (block) {
            transaction.erase(table, block->key);
        }
        // A block may grow by half before it splits, or each insertion would leave a crumb behind.
        const bool splits =
            merged.size() > stored.size() * 3 / 2 || block->value.size() > LinkPacker::full_block * 3 / 2;
        put_links(transaction, table, merged, splits ? LinkPacker::full_block : SIZE_MAX);
    }
}

void erase_links(Transaction& transaction, Table table, std::vector<Link> links) {
    sort_unique(links);
    for (auto next = links.begin(); next != links.end();) {
        const auto block = transaction.seek(table, key_of(*next));
        if (!block) {
            return;
        }
        const std::vector<Link> stored = unpack_links(block->value);
        const auto end = std::upper_bound(next, links.end(), stored.back());
        std::vector<Link> left;
        std::set_difference(stored.begin(), stored.end(), std::exchange(next, end), end, std::back_inserter(left));
        if (left.size() < stored.size()) {
            transaction.erase(table, block->key);
            put_links(transaction, table, left, SIZE_MAX);
        }
    }
}

bool LinkFinder::contains(Link link) {
    if (link < m_first || link > m_last) {
        const auto block = m_transaction->seek(m_table, key_of(link));
        m_block = block ? unpack_links(block->value) : std::vector<Link>{};
        m_first = block ? std::min(link, m_block.front()) : link;
        m_last = block ? m_block.back() : Link{INT64_MAX, INT64_MAX};
    }
    return std::ranges::binary_search(m_block, link);
}

void LinkSorter::add(std::span<const Link> links) {
    m_buffer.append_range(links);

    if (m_buffer.size() * sizeof(Link) > memory_budget().link_sorter()) {
        spill();
    }
}

void LinkSorter::spill() {
    within_thread_limit([&] { tbb::parallel_sort(m_buffer.begin(), m_buffer.end()); });
    auto& run = m_runs.emplace_back();
    constexpr size_t run_block = 32768;
    LinkPacker packer(
        {},
        [&](Table, std::string_view, std::string_view bytes) {
            run.emplace_back(m_spilled.append(bytes), bytes.size());
        },
        run_block);
    std::ranges::for_each(m_buffer, [&](Link link) { packer.add(link); });
    packer.finish();
    m_buffer.clear();
}

void LinkSorter::finish(Table table, const AppendEntry& append) {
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
    LinkPacker packer(table, append);
    while (!heads.empty()) {
        const auto [link, run] = heads.top();
        heads.pop();
        packer.add(link);
        advance(run);
    }
    packer.finish();
}

} // namespace osmdex
