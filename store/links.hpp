#pragma once

#include "base/scratch.hpp"
#include "store/database.hpp"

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

/// The links from keys in `ranges`, which must be sorted and apart.
std::vector<Link> find_links(const Transaction& transaction, Table table, std::span<const KeyRange> ranges);

void insert_links(Transaction& transaction, Table table, std::vector<Link> links);

/// Sorts any number of links within a memory budget, to fill an empty table.
class LinkSorter {
public:
    void add(std::span<const Link> links);

    /// Calls `store` with the key and value of each block, in order.
    void finish(const std::function<void(std::string_view, std::string_view)>& store);

private:
    void spill();

    std::vector<Link> m_buffer;
    Scratch m_spilled;
    std::vector<std::vector<std::pair<uint64_t, uint32_t>>> m_runs; ///< offset and size of each block
};

} // namespace osmdex
