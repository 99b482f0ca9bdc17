#pragma once

#include "base/scratch.hpp"
#include "store/transaction.hpp"

#include <map>
#include <span>
#include <vector>

/// A link table is a sorted set of pairs of numbers, in delta-coded blocks.
namespace osmdex {

struct Link {
    int64_t from = 0;
    int64_t to = 0;

    auto operator<=>(const Link&) const = default;
};

/// Links on their way into their tables, in any order.
using LinkSets = std::map<Table, std::vector<Link>>;

/// Inclusive.
using KeyRange = std::pair<int64_t, int64_t>;

/// Packs sorted links into blocks, each under the key of its last link.
class LinkPacker {
public:
    static constexpr size_t full_block = 1024;

    LinkPacker(Table table, AppendEntry store, size_t block_size = full_block)
        : m_table(table), m_store(std::move(store)), m_block_size(block_size) {}

    /// Passes over a link that repeats the one before.
    void add(Link link);
    void finish();

private:
    Table m_table;
    AppendEntry m_store;
    size_t m_block_size;
    Text m_text;
    Link m_previous;
};

std::vector<Link> unpack_links(std::string_view block);

/// Shows `visit` all the links from those keys, a few at a time.
void for_each_link_block(const Transaction& transaction, Table table, KeyRange keys,
                         const std::function<void(std::span<const Link>)>& visit);

/// The links from keys in `ranges`, which must be sorted and apart.
std::vector<Link> find_links(const Transaction& transaction, Table table, std::span<const KeyRange> ranges);

void insert_links(Transaction& transaction, Table table, std::vector<Link> links);
void erase_links(Transaction& transaction, Table table, std::vector<Link> links);

/// Tells whether a table has a link. It is quickest for links that are asked in order.
class LinkFinder {
public:
    LinkFinder(const Transaction& transaction, Table table) : m_transaction(&transaction), m_table(table) {}

    bool contains(Link link);

private:
    const Transaction* m_transaction;
    Table m_table;
    /// All that the table has from `m_first` to `m_last`.
    std::vector<Link> m_block;
    Link m_first{1, 0};
    Link m_last;
};

/// Sorts any number of links within a memory budget, to fill an empty table.
class LinkSorter {
public:
    void add(std::span<const Link> links);

    /// Appends the links in order, as that table.
    void finish(Table table, const AppendEntry& append);

private:
    void spill();

    std::vector<Link> m_buffer;
    Scratch m_spilled;
    std::vector<std::vector<std::pair<uint64_t, uint32_t>>> m_runs; ///< offset and size of each block
};

} // namespace osmdex
