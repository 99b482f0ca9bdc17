#include "store/settings.hpp"

#include "geometry/geojson.hpp"
#include "geometry/geojson_reader.hpp"
#include "store/retention.hpp"

namespace osmdex {

std::optional<Region> read_region(const Transaction& transaction) {
    const Json stored = read_record(transaction, "region");
    return stored.is_null() ? std::nullopt : std::optional(Region(read_geojson_shape(stored).shape));
}

void write_region(Transaction& transaction, const std::optional<Region>& region) {
    Text geojson;
    write_geometry(region ? region->shape() : Shape(), TypeNames::geojson, geojson);
    write_record(transaction, "region", Json::parse(geojson.view()));
}

std::optional<Time> read_retention(const Transaction& transaction) {
    const Time stored = StoreState::read(transaction).keep_history;
    const bool is_default = stored == default_retention && read_record(transaction, "retention_chosen").is_null();
    return is_default ? std::nullopt : std::optional(stored);
}

void write_retention(Transaction& transaction, Time keep_history) {
    StoreState state = StoreState::read(transaction);
    if (is_shorter_retention(keep_history, state.keep_history)) {
        // An update prunes only the blocks that it rewrites, so this makes a compaction due.
        write_stale_links(transaction, INT64_MAX);
    }
    state.keep_history = keep_history;
    state.write(transaction);
    write_record(transaction, "retention_chosen", true);
}

} // namespace osmdex
