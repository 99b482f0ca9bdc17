#pragma once

#include "base/json.hpp"
#include "base/time.hpp"
#include "osm/object.hpp"
#include "store/transaction.hpp"

#include "store/sources.hpp"
#include <map>
#include <vector>

/// The store's book-keeping. Its JSON names are part of the stored format.
namespace osmdex {

/// A named JSON value, or null.
Json read_record(const Transaction& transaction, std::string_view name);

/// The records whose names begin with `prefix`, by the rest of their names.
std::map<std::string, Json> read_records(const Transaction& transaction, const std::string& prefix);

/// Null erases the record.
void write_record(Transaction& transaction, std::string_view name, const Json& value);

void erase_records(Transaction& transaction, const std::string& prefix);

/// Where the store stands, as of its last commit.
struct StoreState {
    static constexpr int64_t none = -1;

    uint32_t commit = 0;
    Time data_time = 0;                 ///< how current the newest data is; 0 where unknown
    Time base_time = 0;                 ///< how current the newest file of the first import was
    Time covered_from = 0;              ///< no state since then has been pruned; 0 for all time
    Time keep_history = none;           ///< seconds for which superseded versions stay; `none` for ever
    std::array<uint64_t, 3> objects{};  ///< that exist now, by type
    std::array<uint64_t, 3> versions{}; ///< that are stored, by type
    Sources sources;
    uint32_t next_source_number = 0;

    /// Whether the store lists which source holds which object. Until it has a second source, the first holds all.
    bool lists_holdings() const { return next_source_number > 1; }

    /// Every state of every source since then is whole; 0 for all time.
    Time whole_from() const;

    /// Whether versions that the store once had, or that its file had, may be gone. A plain extract has no past to
    /// lose: its coverage begins at its own time.
    bool has_pruned() const { return covered_from > 0 && covered_from != std::max<Time>(base_time, 1); }

    static StoreState read(const Transaction& transaction);
    void write(Transaction& transaction) const;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreState, commit, data_time, base_time, covered_from, keep_history, objects,
                                   versions, sources, next_source_number)

/// What one diff did. The import is commit 0, and has no such record.
struct Commit {
    uint32_t number = 0;
    int64_t sequence = no_sequence;
    SourceNumbers sources; ///< those that the diff was for; format 1 lists none, and means source 0
    Time time = 0;         ///< the store's `data_time` afterwards
    std::vector<ObjectId> touched;
    std::vector<uint32_t> changesets;

    /// Nothing if it is pruned, or yet to come.
    static std::optional<Commit> read(const Transaction& transaction, uint32_t number);

    /// The first commit that is kept and whose number is not below `from`.
    static std::optional<Commit> read_from(const Transaction& transaction, uint32_t from);
    void write(Transaction& transaction) const;
};

/// The last commit that each reader of commits has dealt with. Nothing that a later one needs is pruned.
std::map<std::string, uint32_t> read_cursors(const Transaction& transaction);
/// No commit removes the cursor.
void write_cursor(Transaction& transaction, const std::string& name, std::optional<uint32_t> commit);

/// The squares of one degree in which the store has nodes.
class Extent {
public:
    void add(Location location) { m_squares[square_of(location)] = '1'; }

    /// Adds every square that the box between two corners reaches into.
    void add(Location south_west, Location north_east);
    bool overlaps(const Extent& other) const;
    bool contains(Location location) const { return m_squares[square_of(location)] == '1'; }
    /// Whether the location is in one of the squares, or next to one.
    bool is_near(Location location) const;

    static Extent read(const Transaction& transaction);
    void write(Transaction& transaction) const;

private:
    static constexpr int64_t columns = 361;

    static size_t square_of(Location location) {
        return static_cast<size_t>((int64_t{location.y} + Location::max_y) / Location::per_degree * columns +
                                   (int64_t{location.x} + Location::max_x) / Location::per_degree);
    }

    std::string m_squares = std::string(columns * 181, '0');
};

} // namespace osmdex
