#include "store/records.hpp"

#include "base/varint.hpp"
#include "store/packing.hpp"

namespace osmdex {
namespace {

/// Calls `visit` with the whole name and the value of each record under `prefix`. It may erase that record.
template <typename Visit>
void for_each_record(const Transaction& transaction, const std::string& prefix, Visit visit) {
    std::string name = prefix;
    for (auto entry = transaction.seek(Table::records, name); entry && entry->key.starts_with(prefix);
         entry = transaction.seek(Table::records, name + '\0')) {
        visit(name = entry->key, entry->value);
    }
}

} // namespace

Json read_record(const Transaction& transaction, std::string_view name) {
    const auto value = transaction.get(Table::records, name);
    return value ? parse_json(*value, "the store") : Json();
}

std::map<std::string, Json> read_records(const Transaction& transaction, const std::string& prefix) {
    std::map<std::string, Json> records;
    for_each_record(transaction, prefix, [&](const std::string& name, std::string_view value) {
        records.emplace(name.substr(prefix.size()), parse_json(value, "the store"));
    });
    return records;
}

void write_record(Transaction& transaction, std::string_view name, const Json& value) {
    if (value.is_null()) {
        transaction.erase(Table::records, name);
    } else {
        transaction.put(Table::records, name, value.dump(-1, ' ', false, Json::error_handler_t::replace));
    }
}

void erase_records(Transaction& transaction, const std::string& prefix) {
    for_each_record(transaction, prefix,
                    [&](const std::string& name, std::string_view) { transaction.erase(Table::records, name); });
}

Time StoreState::whole_from() const {
    return std::max(covered_from, std::ranges::max(sources, {}, &Source::history_from).history_from);
}

StoreState StoreState::read(const Transaction& transaction) {
    return read_record(transaction, "state");
}

void StoreState::write(Transaction& transaction) const {
    write_record(transaction, "state", *this);
}

std::optional<Commit> Commit::read(const Transaction& transaction, uint32_t number) {
    auto commit = read_from(transaction, number);
    return commit && commit->number == number ? std::move(commit) : std::nullopt;
}

std::optional<Commit> Commit::read_from(const Transaction& transaction, uint32_t from) {
    const auto entry = transaction.seek(Table::commits, number_key(from));
    if (!entry) {
        return std::nullopt;
    }
    VarintReader in(entry->value);
    Commit commit;
    commit.number = static_cast<uint32_t>(key_number(entry->key));
    commit.sequence = static_cast<int64_t>(in.number()) - 1;
    commit.time = static_cast<Time>(in.number());
    commit.changesets.resize(in.count());
    for (uint32_t previous = 0; uint32_t& changeset : commit.changesets) {
        changeset = in.delta(previous);
    }
    for (const Type type : all_types) {
        Id previous = 0;
        for (size_t left = in.count(); left > 0; --left) {
            commit.touched.push_back({type, in.delta(previous)});
        }
    }
    while (!in.at_end()) {
        commit.sources.push_back(static_cast<uint32_t>(in.number()));
    }
    return commit;
}

void Commit::write(Transaction& transaction) const {
    Text text;
    VarintWriter out(text);
    out.number(static_cast<uint64_t>(sequence + 1));
    out.number(static_cast<uint64_t>(time));
    out.number(changesets.size());
    for (uint32_t previous = 0; const uint32_t changeset : changesets) {
        out.delta(previous, changeset);
    }
    for (const Type type : all_types) {
        const std::span of_type(std::ranges::lower_bound(touched, type, {}, &ObjectId::type),
                                std::ranges::upper_bound(touched, type, {}, &ObjectId::type));
        out.number(of_type.size());
        for (Id previous = 0; const ObjectId object : of_type) {
            out.delta(previous, object.id);
        }
    }
    for (const uint32_t source : sources) {
        out.number(source);
    }
    transaction.put(Table::commits, number_key(number), text.view());
}

std::map<std::string, uint32_t> read_cursors(const Transaction& transaction) {
    return Json(read_records(transaction, "cursor/"));
}

void write_cursor(Transaction& transaction, const std::string& name, std::optional<uint32_t> commit) {
    write_record(transaction, "cursor/" + name, commit ? Json(*commit) : Json());
}

void Extent::add(Location south_west, Location north_east) {
    const size_t width = square_of({north_east.x, south_west.y}) - square_of(south_west) + 1;
    for (size_t row = square_of(south_west); row <= square_of(north_east); row += columns) {
        m_squares.replace(row, width, width, '1');
    }
}

bool Extent::is_near(Location location) const {
    const auto middle = static_cast<int64_t>(square_of(location));
    for (const int64_t row : {middle - columns, middle, middle + columns}) {
        for (int64_t square = std::max<int64_t>(row - 1, 0); square <= row + 1 && square < std::ssize(m_squares);
             ++square) {
            if (m_squares[static_cast<size_t>(square)] == '1') {
                return true;
            }
        }
    }
    return false;
}

bool Extent::overlaps(const Extent& other) const {
    return !std::ranges::equal(m_squares, other.m_squares, [](char own, char its) { return own == '0' || its == '0'; });
}

Extent Extent::read(const Transaction& transaction) {
    Extent extent;
    const std::string squares = decompress(transaction.get(Table::records, "extent").value_or(""));
    squares.copy(extent.m_squares.data(), extent.m_squares.size());
    return extent;
}

void Extent::write(Transaction& transaction) const {
    transaction.put(Table::records, "extent", compress(m_squares));
}

} // namespace osmdex
