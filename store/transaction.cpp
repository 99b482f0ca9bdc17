#include "store/transaction.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"

#include <boost/endian/conversion.hpp>

namespace osmdex {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63U;

std::string full_key(Table table, std::string_view key) {
    return std::string(1, static_cast<char>(table)).append(key);
}

bool is_in(Table table, std::string_view full_key) {
    return full_key[0] == static_cast<char>(table);
}

} // namespace

Transaction::Transaction(const Database& database, Access access)
    : m_database(database),
      m_uncommitted(access == Access::write ? database.lock_for_writing() : std::unique_lock<std::mutex>()),
      m_layers(database.open_layers()) {}

Transaction::~Transaction() {
    try {
        if (m_uncommitted) {
            m_database.remove_unlisted();
        }
    } catch (const std::exception& error) {
        log::debug("the next change to the store will remove the unused files: {}", error.what());
    }
}

std::optional<std::string> Transaction::get(Table table, std::string_view key) const {
    const std::string wanted = full_key(table, key);
    if (const auto changed = m_changes.find(wanted); changed != m_changes.end()) {
        return changed->second;
    }
    const LayerCursor stored(m_layers, wanted);
    return !stored.at_end() && stored.key() == wanted ? stored.value() : std::nullopt;
}

std::optional<Transaction::Entry> Transaction::find_from(Table table, std::string_view key, Wanted wanted) const {
    const std::string from = full_key(table, key);
    LayerCursor stored(m_layers, from);
    auto changed = m_changes.lower_bound(from);
    while (true) {
        const bool has_stored = !stored.at_end() && is_in(table, stored.key());
        const bool has_changed = changed != m_changes.end() && is_in(table, changed->first);
        if (has_changed && (!has_stored || changed->first <= stored.key())) {
            if (changed->second) {
                return Entry{changed->first.substr(1), *changed->second};
            }
            if (has_stored && changed->first == stored.key()) {
                stored.next();
            }
            ++changed;
        } else if (!has_stored) {
            return std::nullopt;
        } else if (stored.is_erased()) {
            stored.next();
        } else {
            return Entry{std::string(stored.key().substr(1)), wanted == Wanted::key ? "" : stored.value().value()};
        }
    }
}

std::optional<Transaction::Entry> Transaction::seek(Table table, std::string_view key) const {
    return find_from(table, key, Wanted::key_and_value);
}

std::optional<std::string> Transaction::seek_key(Table table, std::string_view key) const {
    auto entry = find_from(table, key, Wanted::key);
    return entry ? std::optional(std::move(entry->key)) : std::nullopt;
}

std::optional<std::string> Transaction::last_key(Table table) const {
    std::string above(1, static_cast<char>(static_cast<char>(table) + 1));
    while (true) {
        std::optional<std::string> last = key_before(m_layers, above);
        if (const auto changed = m_changes.lower_bound(above); changed != m_changes.begin()) {
            last = std::max(last, std::optional(std::prev(changed)->first));
        }
        if (!last || !is_in(table, *last)) {
            return std::nullopt;
        }
        if (get(table, last->substr(1))) {
            return last->substr(1);
        }
        above = *last; // it is erased
    }
}

uint64_t Transaction::size_on_disk() const {
    uint64_t size = 0;
    for (const SegmentLayer& layer : m_layers) {
        size += size_of(layer);
    }
    return size;
}

void Transaction::check_files() const {
    for (const SegmentLayer& layer : m_layers) {
        for (const auto& segment : layer) {
            segment->check();
        }
    }
}

void Transaction::copy_tables(Table first, const AppendEntry& append) const {
    for (LayerCursor cursor(m_layers, full_key(first, "")); !cursor.at_end(); cursor.next()) {
        throw_if_stopped();
        if (const auto value = cursor.value()) {
            append(static_cast<Table>(cursor.key()[0]), cursor.key().substr(1), *value);
        }
    }
}

void Transaction::put(Table table, std::string_view key, std::string_view value) {
    change(full_key(table, key), std::string(value));
}

void Transaction::erase(Table table, std::string_view key) {
    change(full_key(table, key), std::nullopt);
}

void Transaction::change(std::string key, std::optional<std::string> value) {
    constexpr size_t bytes_per_entry = 128;
    m_changed_bytes += bytes_per_entry + (value ? value->size() : 0);
    m_changes.insert_or_assign(std::move(key), std::move(value));
    if (m_changed_bytes > memory_budget().unwritten_changes()) {
        write_changes();
    }
}

void Transaction::write_changes() {
    m_layers.insert(m_layers.begin(), m_database.write_layer([&](const Database::AddEntry& add) {
        for (const auto& [key, value] : m_changes) {
            add(key, value);
        }
    }));
    ++m_unpublished_layers;
    m_changes.clear();
    m_changed_bytes = 0;
}

Layers Transaction::layers_so_far() {
    write_changes();
    m_unpublished_layers = m_database.merge_unpublished(m_layers, m_unpublished_layers);
    return m_layers;
}

void Transaction::replace_all(const std::function<void(const AppendEntry&)>& fill) {
    m_layers = {m_database.write_layer([&](const Database::AddEntry& add) {
        fill([&](Table table, std::string_view key, std::string_view value) { add(full_key(table, key), value); });
    })};
    m_unpublished_layers = 1;
    m_changes.clear();
}

void Transaction::commit() {
    write_changes();
    m_database.publish(std::move(m_layers));
    m_uncommitted.unlock();
}

void run_transaction(const Database& database, const std::function<void(Transaction&)>& change) {
    Transaction transaction(database, Access::write);
    change(transaction);
    transaction.commit();
}

std::string number_key(int64_t number) {
    std::string key(sizeof(number), '\0');
    boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(key.data()),
                                 static_cast<uint64_t>(number) ^ sign_bit);
    return key;
}

int64_t key_number(std::string_view key) {
    if (key.size() < sizeof(int64_t)) {
        VarintReader::damaged();
    }
    return static_cast<int64_t>(boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data())) ^
                                sign_bit);
}

} // namespace osmdex
