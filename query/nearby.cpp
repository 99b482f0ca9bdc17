#include "query/nearby.hpp"

#include "store/indexes.hpp"

namespace osmdex {
namespace {

double square_degrees(const std::vector<Box>& boxes) {
    return std::ranges::fold_left(boxes, 0.0, [](double sum, const Box& box) {
        return sum + (box.max.lon() - box.min.lon()) * (box.max.lat() - box.min.lat());
    });
}

} // namespace

std::optional<std::vector<ObjectId>> objects_within(const Snapshot& store, const Confines& confines,
                                                    const Selection& selection) {
    const bool wants_untagged = !selection.skip_untagged && selection.filter.allows_untagged_nodes();
    const auto smallest = std::ranges::min_element(confines, {}, square_degrees);
    // For more than this, the list might not fit in memory.
    if (smallest == confines.end() || square_degrees(*smallest) > (wants_untagged ? 1 : 25)) {
        return std::nullopt;
    }
    std::vector<ObjectId> objects = find_entities(store, *smallest);
    const auto merge = [&](const std::vector<ObjectId>& more) {
        std::ranges::inplace_merge(objects, objects.insert(objects.end(), more.begin(), more.end()));
    };
    merge(find_super_relations(store, objects)); // a relation of routes is not filed under their places
    if (wants_untagged) {
        merge(find_untagged_nodes(store, *smallest));
    }
    objects.erase(std::ranges::unique(objects).begin(), objects.end());
    return objects;
}

} // namespace osmdex
